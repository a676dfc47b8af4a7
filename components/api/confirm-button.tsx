import type { ReactNode } from "react";
import type { Look } from "@/components/ui/button";
import { DialogButton } from "@/components/ui/dialog";
import { Form } from "@/components/ui/form";
import type { Contract, Input } from "@/lib/base/contract";
import { useWrite } from "./hooks";

interface ConfirmButtonProps<Declared extends Contract> {
  label: string;
  question: string;
  consequence: string;
  submit: string;
  look?: Look;
  call: Declared;
  input: Input<Declared>;
}

/** A write that needs no more than a second thought. */
export function ConfirmButton<Declared extends Contract>({
  label,
  question,
  consequence,
  submit,
  look = "danger",
  call,
  input,
}: ConfirmButtonProps<Declared>): ReactNode {
  const write = useWrite(call);
  return (
    <DialogButton label={label} look="ghost" title={question} description={consequence}>
      {(close) => <Form submit={submit} look={look} onSubmit={() => write.mutateAsync(input).then(close)} />}
    </DialogButton>
  );
}
