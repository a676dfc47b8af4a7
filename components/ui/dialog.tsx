"use client";

import clsx from "clsx";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useRef, useState } from "react";
import { Button, buttonClass, type Look } from "./button";

const PLACES = {
  centre: "top-[8vh] left-1/2 max-h-[84vh] w-[min(34rem,calc(100vw-2rem))] -translate-x-1/2 rounded-lg border",
  side: "inset-y-0 right-0 w-[min(36rem,100vw)] border-l",
};

interface OverlayProps {
  title: string;
  description: ReactNode;
  place?: keyof typeof PLACES;
}

export function Overlay({
  title,
  description,
  place = "centre",
  onClose,
  children,
}: OverlayProps & { onClose(): unknown; children: ReactNode }): ReactNode {
  // Radix gives the focus back only to a trigger of its own.
  const opener = useRef<Element>(null);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-50 bg-black/35" />
        <Radix.Content
          onOpenAutoFocus={() => {
            opener.current = document.activeElement;
          }}
          onCloseAutoFocus={() => opener.current instanceof HTMLElement && opener.current.focus()}
          className={clsx("fixed z-50 flex flex-col gap-4 overflow-y-auto bg-surface p-5 shadow-xl", PLACES[place])}
        >
          <div className="pr-8">
            <Radix.Title className="break-words font-semibold text-base">{title}</Radix.Title>
            <Radix.Description className="text-muted">{description}</Radix.Description>
          </div>
          {children}
          <Radix.Close aria-label="Close" className={clsx(buttonClass("ghost"), "absolute top-3 right-3")}>
            <X />
          </Radix.Close>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** A button that opens a dialog. Its content starts afresh each time. */
export function DialogButton({
  label,
  look,
  children,
  ...overlay
}: OverlayProps & { label: ReactNode; look?: Look; children: (close: () => void) => ReactNode }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  return (
    <>
      <Button look={look} onClick={() => setOpen(true)}>
        {label}
      </Button>
      {isOpen && (
        <Overlay {...overlay} onClose={close}>
          {children(close)}
        </Overlay>
      )}
    </>
  );
}
