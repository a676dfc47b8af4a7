"use client";

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, use, useEffect } from "react";
import { ViewerContext } from "@/components/shell/viewer";
import { Failure } from "@/components/ui/states";
import { DEMO_USERS } from "@/lib/access/schemas";
import { Doorway } from "./doorway";
import { signIn } from "./session";

/** The demo's link carries its users' password, which is new at each start. */
export function DemoScreen(): ReactNode {
  const { mutate, error } = useMutation({
    mutationFn: () => signIn({ email: DEMO_USERS[0].email, password: location.hash.slice(1) }),
  });
  useEffect(() => mutate(), [mutate]);
  return (
    <Doorway title="Opening the demo…" footer="Each start of the demo prints a new link.">
      <Failure error={error} />
    </Doorway>
  );
}

export function DemoBanner({ password }: { password: string }): ReactNode {
  const { name } = use(ViewerContext);
  const other = DEMO_USERS.find((user) => user.name !== name) ?? DEMO_USERS[0];
  return (
    <p className="flex flex-wrap justify-center gap-x-3 border-b bg-accent/10 px-4 py-1.5 text-xs">
      <span>
        <b className="font-semibold">Demo data.</b> The history is made up; live traffic comes from real MCP clients and
        a simulated gateway.
      </span>
      <button type="button" className="link" onClick={() => signIn({ email: other.email, password }, true)}>
        Switch to {other.name}
      </button>
    </p>
  );
}
