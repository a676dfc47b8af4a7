import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { useRead, useWrite } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import type { Look } from "@/components/ui/button";
import { DialogButton } from "@/components/ui/dialog";
import { type Entries, Field, Form, Input } from "@/components/ui/form";
import { Loaded } from "@/components/ui/states";
import { checkList, type RevisionRow, rollBack } from "@/lib/changes/schemas";
import { ListDiff } from "./badges";
import { VerdictView } from "./verdict-view";

function RollbackForm({ revision: { id, supportedVersions, rollback } }: { revision: RevisionRow }): ReactNode {
  const { params, href, served = [] } = useView();
  const router = useRouter();
  const impact = useRead(checkList, { params, body: { supportedVersions } });
  const write = useWrite(rollBack);

  // Not by `onSuccess`, which is dropped if this button has gone with the list that it undoes.
  async function send({ text }: Entries): Promise<void> {
    const change = await write.mutateAsync({ params, body: { revisionId: id, reason: text("reason") } });
    router.push(href(`/changes/${change.id}`));
  }
  return (
    <Form
      submit={rollback === "oneStep" ? "Roll back now" : "Propose the rollback"}
      disabled={!impact.data}
      onSubmit={send}
    >
      <ListDiff before={served} after={supportedVersions} whole />
      <div className="max-h-[42vh] overflow-y-auto rounded-md border p-3">
        <Loaded query={impact}>{(verdict) => <VerdictView verdict={verdict} />}</Loaded>
      </div>
      <Field label="Reason">
        <Input name="reason" required maxLength={2000} />
      </Field>
    </Form>
  );
}

export function RollbackButton({ revision, look }: { revision: RevisionRow; look?: Look }): ReactNode {
  const description =
    revision.rollback === "oneStep"
      ? "You can do this alone, and it starts at once. It has an impact of its own:"
      : "This removes a version and no watch is running, so it needs a review.";
  return (
    <DialogButton label="Roll back" look={look} title="Go back to this list" description={description}>
      {() => <RollbackForm revision={revision} />}
    </DialogButton>
  );
}
