"use client";

import { useMutation } from "@tanstack/react-query";
import { parseAsStringLiteral, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Field, Form, Input } from "@/components/ui/form";
import { Failure, Notice } from "@/components/ui/states";
import { SSO_FAILURES, type SsoFailure } from "@/lib/access/schemas";
import { Doorway } from "./doorway";
import { signIn, startSingleSignOn } from "./session";

function SingleSignOn(): ReactNode {
  const [failure] = useQueryState("failure", parseAsStringLiteral(Object.keys(SSO_FAILURES) as SsoFailure[]));
  const start = useMutation({ mutationFn: startSingleSignOn });
  return (
    <div className="mb-4 flex flex-col gap-3">
      {failure && <Notice tone="bad">{SSO_FAILURES[failure]}</Notice>}
      <Failure error={start.error} />
      <Button look="primary" disabled={start.isPending} onClick={() => start.mutate({ link: false })}>
        Continue with single sign-on
      </Button>
      <p className="flex items-center gap-3 text-muted text-xs before:flex-1 before:border-t after:flex-1 after:border-t">
        or with a password
      </p>
    </div>
  );
}

export function SignInScreen({ hasSso, staysHere }: { hasSso: boolean; staysHere?: boolean }): ReactNode {
  return (
    <Doorway
      title="Sign in"
      footer="No account, or no password? Ask an admin for a link, or run erawatch invite or erawatch reset-password on the server."
    >
      {hasSso && <SingleSignOn />}
      <Form
        submit="Sign in"
        look={hasSso ? "plain" : "primary"}
        onSubmit={({ text, data }) =>
          signIn({ email: text("email"), password: String(data.get("password")) }, staysHere)
        }
      >
        <Field label="Email">
          <Input name="email" type="email" autoComplete="username" required />
        </Field>
        <Field label="Password">
          <Input name="password" type="password" autoComplete="current-password" required />
        </Field>
      </Form>
    </Doorway>
  );
}
