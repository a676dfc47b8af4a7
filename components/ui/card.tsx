import clsx from "clsx";
import type { ReactNode } from "react";

interface CardProps {
  title?: string;
  hint?: ReactNode;
  actions?: ReactNode;
  /** For tables and lists, which run from edge to edge. */
  flush?: boolean;
  className?: string;
  children?: ReactNode;
}

export function Card({ title, hint, actions, flush, className, children }: CardProps): ReactNode {
  return (
    <section aria-label={title} className={clsx("min-w-0 overflow-hidden rounded-lg border bg-surface", className)}>
      {title && (
        <header className="flex min-h-12 flex-wrap items-center gap-x-4 gap-y-2 px-4 py-2.5">
          <div className="min-w-40 flex-1">
            <h2 className="font-semibold">{title}</h2>
            {hint && <p className="text-muted text-xs">{hint}</p>}
          </div>
          {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
        </header>
      )}
      <div className={clsx(!flush && "px-4 pb-4", !flush && !title && "pt-4")}>{children}</div>
    </section>
  );
}

export function Facts({ children }: { children: ReactNode }): ReactNode {
  return <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-6 gap-y-2">{children}</dl>;
}

export function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <>
      <dt className="text-muted">{name}</dt>
      <dd className="break-words">{children || <span className="text-muted">–</span>}</dd>
    </>
  );
}
