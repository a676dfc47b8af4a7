"use client";

import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "@/components/api/hooks";
import { type Entries, Field, Form, Input } from "@/components/ui/form";
import { acceptInvitation, MIN_PASSWORD_LENGTH } from "@/lib/access/schemas";
import { Doorway } from "./doorway";
import { signIn } from "./session";

async function join({ text, data }: Entries): Promise<void> {
  const credentials = { email: text("email"), password: String(data.get("password")) };
  await api(acceptInvitation, {
    body: { ...credentials, name: text("name") || undefined, secret: location.hash.slice(1) },
  });
  await signIn(credentials);
}

function Credentials(): ReactNode {
  return (
    <>
      <Field label="Email">
        <Input name="email" type="email" autoComplete="username" required />
      </Field>
      <Field label="Password" hint={`${MIN_PASSWORD_LENGTH} characters or more.`}>
        <Input
          name="password"
          type="password"
          autoComplete="new-password"
          required
          minLength={MIN_PASSWORD_LENGTH}
          maxLength={128}
        />
      </Field>
    </>
  );
}

export function JoinScreen(): ReactNode {
  const write = useMutation({ mutationFn: join });
  return (
    <Doorway title="Create your account" footer="This link works once. Your name appears in the audit log.">
      <Form write={write} submit="Create account" onSubmit={write.mutate}>
        <Field label="Name">
          <Input name="name" autoComplete="name" required maxLength={100} />
        </Field>
        <Credentials />
      </Form>
    </Doorway>
  );
}

export function NewPasswordScreen(): ReactNode {
  const write = useMutation({ mutationFn: join });
  return (
    <Doorway title="Choose a new password" footer="This link works once, and signs you out everywhere else.">
      <Form write={write} submit="Set password" onSubmit={write.mutate}>
        <Credentials />
      </Form>
    </Doorway>
  );
}
