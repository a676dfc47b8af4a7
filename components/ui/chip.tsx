import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./button";
import { Muted } from "./text";

/** A filter that is in force. */
export function Chip({
  name,
  onRemove,
  children,
}: {
  name: string;
  onRemove(): unknown;
  children: ReactNode;
}): ReactNode {
  return (
    <Button onClick={onRemove} title={`Remove the ${name} filter`}>
      <Muted>{name}</Muted>
      <span className="max-w-56 truncate">{children || "(none)"}</span>
      <X />
    </Button>
  );
}
