"use client";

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
  return (
    <Doorway title="Create your account" footer="This link works once. Your name appears in the audit log.">
      <Form submit="Create account" onSubmit={join}>
        <Field label="Name">
          <Input name="name" autoComplete="name" required maxLength={100} />
        </Field>
        <Credentials />
      </Form>
    </Doorway>
  );
}

export function NewPasswordScreen(): ReactNode {
  return (
    <Doorway title="Choose a new password" footer="This link works once, and signs you out everywhere else.">
      <Form submit="Set password" onSubmit={join}>
        <Credentials />
      </Form>
    </Doorway>
  );
}
