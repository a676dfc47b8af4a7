import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { DialogButton } from "@/components/ui/dialog";
import { Form } from "@/components/ui/form";
import { startSingleSignOn } from "./session";

export function LinkSsoCard(): ReactNode {
  const link = (
    <DialogButton
      label="Switch to single sign-on"
      title="Switch to single sign-on?"
      description="Your password is removed, and your role follows your groups from then on. Your tokens and history stay."
    >
      {() => <Form submit="Continue" onSubmit={() => startSingleSignOn({ link: true })} />}
    </DialogButton>
  );
  return <Card title="Your account" hint="You sign in with a password." actions={link} flush />;
}
