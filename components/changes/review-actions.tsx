import { type ReactNode, use, useState } from "react";
import { ConfirmButton } from "@/components/api/confirm-button";
import { useWrite } from "@/components/api/hooks";
import { useMay, ViewerContext } from "@/components/shell/viewer";
import { useClock } from "@/components/ui/clock";
import { DialogButton } from "@/components/ui/dialog";
import { Check, Field, Form, Input, TextArea } from "@/components/ui/form";
import { Notice } from "@/components/ui/states";
import { AndMore } from "@/components/ui/text";
import type { Reply } from "@/lib/base/contract";
import { plural } from "@/lib/base/format";
import { iso } from "@/lib/base/time";
import {
  applyChange,
  approveChange,
  type Change,
  cancelChange,
  type getReview,
  rejectChange,
  type Verdict,
} from "@/lib/changes/schemas";
import { verdictInWords } from "@/lib/changes/words";
import { clientTitle } from "@/lib/clients/schemas";
import { LevelBadge, ListDiff } from "./badges";

type Review = Reply<typeof getReview>;

interface Props {
  change: Change;
  close(): void;
}

const BREAKS_NAMED = 10;

const ADDING = {
  worked: "Adding a version has worked on this gateway.",
  refused: "The last attempt to add a version to this gateway failed.",
  untried: "Adding a version has never been seen to work on this gateway.",
};

const WhoBreaks = ({ verdict }: { verdict: Verdict }): ReactNode => (
  <p>
    <LevelBadge level={verdict.verdict} /> {verdictInWords(verdict)}{" "}
    <b className="font-medium">{verdict.breaks.slice(0, BREAKS_NAMED).map(clientTitle).join(", ")}</b>
    <AndMore total={verdict.breaks.length} shown={BREAKS_NAMED} />
  </p>
);

function ApproveForm({
  change,
  review: latest,
  override,
  close,
}: Props & { review: Review; override: boolean }): ReactNode {
  // What is approved is what was on screen when the dialog opened, whatever is loaded behind it since.
  const [{ verdict, digest, unwaived, adding }] = useState(latest);
  const write = useWrite(approveChange);
  const isStopped = unwaived.length > 0 && !override;
  return (
    <Form
      write={write}
      submit={override ? "Override" : "Approve"}
      look={override ? "danger" : "primary"}
      disabled={isStopped}
      onSubmit={({ text, has }) =>
        write.mutate(
          {
            params: { changeId: change.id },
            body: { digest, override, comment: text("comment"), acknowledgeRemoval: has("acknowledge") },
          },
          { onSuccess: close },
        )
      }
    >
      <ListDiff before={change.before} after={change.after} whole />
      <WhoBreaks verdict={verdict} />
      {isStopped && (
        <Notice tone="bad">
          {plural(unwaived.length, "reason has", "reasons have")} no waiver, so this cannot be approved. Its author can
          add waivers.
        </Notice>
      )}
      <Field label={override ? "Why you override" : "Comment"}>
        <TextArea name="comment" rows={2} required maxLength={2000} />
      </Field>
      {verdict.removed.length > 0 && (
        <Check name="acknowledge" required>
          I understand that AWS may refuse to add a removed version back. {ADDING[adding]}
        </Check>
      )}
    </Form>
  );
}

function RejectForm({ change, close }: Props): ReactNode {
  const write = useWrite(rejectChange);
  return (
    <Form
      write={write}
      submit="Reject"
      look="danger"
      onSubmit={({ text }) =>
        write.mutate({ params: { changeId: change.id }, body: { comment: text("comment") } }, { onSuccess: close })
      }
    >
      <Field label="Comment">
        <TextArea name="comment" rows={2} required maxLength={2000} />
      </Field>
    </Form>
  );
}

export function ReviewActions({ change, review }: { change: Change; review: Review }): ReactNode {
  const isAuthor = change.authorIds.includes(use(ViewerContext).id);
  const [mayReview, mayOverride] = [useMay("approve") && !isAuthor, useMay("administer")];
  return (
    <>
      {mayOverride && (
        <DialogButton
          label="Override"
          look="danger"
          title="Override the review"
          description="You approve this alone, and without waivers. The audit log marks it as an override."
        >
          {(close) => <ApproveForm change={change} review={review} override close={close} />}
        </DialogButton>
      )}
      {mayReview && (
        <DialogButton label="Reject" title="Reject this change" description="Its author sees your comment.">
          {(close) => <RejectForm change={change} close={close} />}
        </DialogButton>
      )}
      {mayReview && (
        <DialogButton
          label="Approve"
          look="primary"
          title="Approve this change"
          description="You approve this list, its waivers and its rollback criteria. An edit withdraws that."
        >
          {(close) => <ApproveForm change={change} review={review} override={false} close={close} />}
        </DialogButton>
      )}
    </>
  );
}

function ApplyForm({ change, close }: Props): ReactNode {
  const write = useWrite(applyChange);
  const clock = useClock();
  const [at, setAt] = useState("");
  return (
    <Form
      write={write}
      submit={at ? "Schedule" : "Apply now"}
      onSubmit={() =>
        write.mutate(
          { params: { changeId: change.id }, body: { at: at ? iso(clock.parse(at)) : undefined } },
          { onSuccess: close },
        )
      }
    >
      <ListDiff before={change.before} after={change.after} whole />
      {change.approval && <WhoBreaks verdict={change.approval.verdict} />}
      <Field
        label={`At a set time (${clock.zoneAt(at ? clock.parse(at) : Date.now())})`}
        hint="Leave it empty to apply now."
      >
        <Input type="datetime-local" value={at} onChange={({ target }) => setAt(target.value)} />
      </Field>
    </Form>
  );
}

export function ApplyButton({ change }: { change: Change }): ReactNode {
  return (
    <DialogButton
      label={change.state === "scheduled" ? "Reschedule" : "Apply"}
      look="primary"
      title="Apply this change"
      description="The verdict is worked out again first, and a worse one stops it."
    >
      {(close) => <ApplyForm change={change} close={close} />}
    </DialogButton>
  );
}

export function CancelButton({ change }: { change: Change }): ReactNode {
  return (
    <ConfirmButton
      label="Withdraw"
      question="Withdraw this change?"
      consequence="It stays in the list as cancelled."
      submit="Withdraw it"
      call={cancelChange}
      input={{ params: { changeId: change.id } }}
    />
  );
}
