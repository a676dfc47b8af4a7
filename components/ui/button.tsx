import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";

const LOOKS = {
  plain: "border bg-surface hover:bg-raised",
  primary: "bg-accent text-on-accent hover:opacity-90",
  danger: "border border-bad/40 bg-surface text-bad hover:bg-bad/5",
  ghost: "text-muted hover:bg-raised hover:text-ink",
};

export type Look = keyof typeof LOOKS;

export const buttonClass = (look: Look = "plain"): string =>
  clsx(
    "inline-flex h-8 shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md px-2.5 font-medium disabled:opacity-50 [&>svg]:size-3.5",
    LOOKS[look],
  );

export function Button({ look, className, ...props }: ComponentProps<"button"> & { look?: Look }): ReactNode {
  return <button type="button" className={clsx(buttonClass(look), className)} {...props} />;
}
