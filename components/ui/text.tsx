"use client";

import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { formatCount } from "@/lib/base/format";

export const Muted = ({ children }: { children: ReactNode }): ReactNode => (
  <span className="text-muted">{children}</span>
);

export const NotVisible = (): ReactNode => <span className="text-muted text-xs">not visible</span>;

/** Ends a list that was cut short. */
export const AndMore = ({ total, shown }: { total: number; shown: number }): ReactNode =>
  total > shown && <Muted> and {formatCount(total - shown)} more</Muted>;

export const Mono = ({ children }: { children: ReactNode }): ReactNode => (
  <span className="font-mono text-xs">{children}</span>
);

function CopyButton({ text }: { text: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  return (
    <button
      type="button"
      aria-label={copied ? "Copied" : "Copy"}
      className="inline-grid size-6 shrink-0 place-items-center rounded text-muted hover:bg-raised hover:text-ink"
      onClick={() => navigator.clipboard?.writeText(text).then(() => setCopied(true))}
      onBlur={() => setCopied(false)}
    >
      {copied ? <Check className="size-3.5" /> : <Copy className="size-3.5" />}
    </button>
  );
}

export function Copyable({ text }: { text: string }): ReactNode {
  return (
    <span className="-my-1 inline-flex items-center gap-1 break-all">
      <Mono>{text}</Mono>
      <CopyButton text={text} />
    </span>
  );
}

export function CodeBlock({ text }: { text: string }): ReactNode {
  return (
    <div className="flex items-start gap-2 rounded-md border bg-page py-1.5 pr-1.5 pl-3 text-left">
      <pre className="min-w-0 flex-1 whitespace-pre-wrap break-all py-1 font-mono text-xs">{text}</pre>
      <CopyButton text={text} />
    </div>
  );
}
