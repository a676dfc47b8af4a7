"use client";

import NextLink from "next/link";
import { type ComponentProps, type ReactNode, useState } from "react";

/** Prefetches only once it is pointed at. Next would have the server render a page for every link in sight. */
export function Link(props: ComponentProps<typeof NextLink>): ReactNode {
  const [isWanted, setWanted] = useState(false);
  return <NextLink prefetch={isWanted && null} onPointerEnter={() => setWanted(true)} {...props} />;
}

/** A figure that leads to what it counts, where there is a way to. */
export const FigureLink = ({ href, children }: { href: string | undefined; children: ReactNode }): ReactNode =>
  href ? (
    <Link href={href} className="quiet-link">
      {children}
    </Link>
  ) : (
    children
  );
