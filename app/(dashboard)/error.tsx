"use client";

import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Empty } from "@/components/ui/states";

export default function BrokenScreen({ error }: { error: Error }): ReactNode {
  return (
    <Empty title="This screen could not be drawn" action={<Button onClick={() => location.reload()}>Reload it</Button>}>
      {error.message}
    </Empty>
  );
}
