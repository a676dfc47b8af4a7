import type { ReactNode } from "react";
import { Logo } from "@/components/shell/logo";

/** The frame of the pages that need no session. */
export function Doorway({
  title,
  footer,
  children,
}: {
  title: string;
  footer?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <main className="mx-auto flex min-h-screen max-w-sm flex-col justify-center gap-5 px-4 pt-6 pb-24">
      <Logo />
      <div className="rounded-lg border bg-surface p-6">
        <h1 className="mb-4 font-semibold text-base">{title}</h1>
        {children}
      </div>
      {footer && <p className="text-muted text-xs">{footer}</p>}
    </main>
  );
}
