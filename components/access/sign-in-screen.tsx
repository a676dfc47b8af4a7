"use client";

import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Field, Form, Input } from "@/components/ui/form";
import { Doorway } from "./doorway";
import { signIn } from "./session";

export function SignInScreen(): ReactNode {
  const write = useMutation({ mutationFn: (credentials: Parameters<typeof signIn>[0]) => signIn(credentials) });
  return (
    <Doorway
      title="Sign in"
      footer="First time here? Open the one-time link that Erawatch printed when it started, or ask an admin for an invitation."
    >
      <Form
        write={write}
        submit="Sign in"
        onSubmit={({ text, data }) => write.mutate({ email: text("email"), password: String(data.get("password")) })}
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
