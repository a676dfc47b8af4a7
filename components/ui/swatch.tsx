import clsx from "clsx";
import type { CSSProperties, ReactNode } from "react";

/** How a series is drawn, wherever it appears. */
export interface Paint {
  colour: string;
  /** For what is not known exactly. */
  hatched?: boolean;
}

export function Painted({
  paint: { colour, hatched },
  className,
  style,
}: {
  paint: Paint;
  className?: string;
  style?: CSSProperties;
}): ReactNode {
  return (
    <span
      className={clsx(hatched && "hatched", className)}
      style={{ ...(hatched ? { "--hatch": colour } : { background: colour }), ...style }}
    />
  );
}

export const Swatch = ({ paint }: { paint: Paint }): ReactNode => (
  <Painted paint={paint} className="inline-block size-2.5 shrink-0 rounded-[3px]" />
);
