import { Search } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Fact, Facts } from "@/components/ui/card";
import { Overlay } from "@/components/ui/dialog";
import { Palette } from "./palette";

const SHORTCUTS = {
  "Ctrl K, ⌘ K": "Search screens, clients and ids",
  "/": "Go to this screen's search field",
  "j, k": "Next and previous row of a table",
  Enter: "Open the row",
  Esc: "Close a panel or dialog",
  "?": "This list",
};

/** Moves to the first link or button of the next row, in whichever table that is. */
function stepThroughRows(step: number): void {
  const targets = [...document.querySelectorAll("main tbody tr")].flatMap(
    (row) => row.querySelector<HTMLElement>("a, button") ?? [],
  );
  const row = document.activeElement?.closest("tr");
  const at = targets.findIndex((target) => row?.contains(target));
  targets[at < 0 ? 0 : at + step]?.focus();
}

/** The search button, and the keys that work on every screen. */
export function Keyboard(): ReactNode {
  const [shown, show] = useState<"palette" | "shortcuts">();
  const close = (): void => show(undefined);

  useEffect(() => {
    const plainKeys: Record<string, () => void> = {
      "?": () => show("shortcuts"),
      "/": () => document.querySelector<HTMLElement>("main input[type=search]")?.focus(),
      j: () => stepThroughRows(1),
      k: () => stepThroughRows(-1),
    };
    function onKeyDown(event: KeyboardEvent): void {
      const { key, ctrlKey, metaKey, altKey, target } = event;
      const isTaken = target instanceof Element && target.closest("input, textarea, select, [role=dialog]");
      const act = ctrlKey || metaKey ? key === "k" && (() => show("palette")) : !altKey && !isTaken && plainKeys[key];
      if (!act) return;
      event.preventDefault();
      act();
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);

  return (
    <>
      <button
        type="button"
        onClick={() => show("palette")}
        className="flex h-8 shrink-0 items-center gap-2 rounded-md px-2 font-medium text-muted hover:text-ink"
      >
        <Search className="size-4" />
        Search
        <kbd className="ml-auto rounded border px-1 font-normal font-sans text-xs max-md:hidden">Ctrl K</kbd>
      </button>
      {shown === "palette" && <Palette onClose={close} />}
      {shown === "shortcuts" && (
        <Overlay title="Keyboard shortcuts" description="On a chart, drag to zoom in." onClose={close}>
          <Facts>
            {Object.entries(SHORTCUTS).map(([keys, meaning]) => (
              <Fact key={keys} name={keys}>
                {meaning}
              </Fact>
            ))}
          </Facts>
        </Overlay>
      )}
    </>
  );
}
