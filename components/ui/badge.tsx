import clsx from "clsx";
import type { ReactNode } from "react";

const TONES = {
  neutral: "bg-raised text-muted",
  good: "bg-good/10 text-good",
  warn: "bg-warn/10 text-warn",
  bad: "bg-bad/10 text-bad",
  accent: "bg-accent/10 text-accent",
};

export type Tone = keyof typeof TONES;

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span
      className={clsx(
        "inline-flex h-5 max-w-64 shrink-0 items-center gap-1 truncate rounded px-1.5 font-medium text-xs [&>svg]:size-3",
        TONES[tone],
      )}
    >
      {children}
    </span>
  );
}
