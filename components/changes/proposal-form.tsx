import { type ReactNode, use, useState } from "react";
import { useRead } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { ViewerContext } from "@/components/shell/viewer";
import { Version } from "@/components/traffic/versions";
import { Card } from "@/components/ui/card";
import { Check, type Entries, Field, Form, Input, TextArea, type WriteState } from "@/components/ui/form";
import { Empty, Loaded } from "@/components/ui/states";
import { unique } from "@/lib/base/collections";
import type { Input as InputOf } from "@/lib/base/contract";
import { type Change, checkList, criteriaSchema, type proposeChange } from "@/lib/changes/schemas";
import { AGENTCORE_VERSIONS } from "@/lib/gateways/schemas";
import { isSameList } from "@/lib/gateways/version-diff";
import { ListDiff } from "./badges";
import { draftOf, WaiverFields, waiversIn } from "./waiver-fields";

interface ProposalFormProps {
  initialList: string[];
  /** When editing. */
  change?: Change;
  write: WriteState;
  onSubmit(proposal: InputOf<typeof proposeChange>["body"]): void;
}

export function ProposalForm({ initialList, change, write, onSubmit }: ProposalFormProps): ReactNode {
  const { params, served = [] } = useView();
  const [list, setList] = useState(initialList);
  const [waivers, setWaivers] = useState(() => draftOf(change?.waivers ?? []));
  const isReady = list.length > 0 && !isSameList(list, served);
  const verdict = useRead(checkList, { params, body: { supportedVersions: list } }, { enabled: isReady });
  // Nobody waits half an hour in a demo.
  const defaults = criteriaSchema.parse(use(ViewerContext).isDemo ? { watchMinutes: 0.5 } : {});
  const criteria = change?.criteria ?? defaults;

  function submit({ text, has }: Entries): void {
    onSubmit({
      supportedVersions: list,
      reason: text("reason"),
      ticket: text("ticket") || null,
      criteria: {
        watchMinutes: Number(text("watchMinutes")),
        maxBlockedCallers: Number(text("maxBlockedCallers")),
        maxRefusalRise: Number(text("maxRefusalRise")),
        autoRollback: has("autoRollback"),
      },
      waivers: verdict.data ? waiversIn(waivers, verdict.data) : [],
    });
  }

  return (
    <Form
      write={write}
      submit={change ? "Save, and ask for a new review" : "Propose"}
      disabled={!isReady || !verdict.data || verdict.isPlaceholderData}
      onSubmit={submit}
    >
      <div className="grid items-start gap-4 xl:grid-cols-[24rem_minmax(0,1fr)]">
        <div className="flex flex-col gap-4">
          <Card title="Versions to serve">
            {unique([...AGENTCORE_VERSIONS, ...served])
              .sort()
              .reverse()
              .map((version) => (
                <Check
                  key={version}
                  checked={list.includes(version)}
                  onChange={({ target }) =>
                    setList(target.checked ? [...list, version].sort() : list.filter((other) => other !== version))
                  }
                >
                  <Version version={version} />
                </Check>
              ))}
            <p className="mt-2 border-t pt-3">
              <ListDiff before={served} after={list} />
            </p>
          </Card>
          <Card title="Why">
            <div className="flex flex-col gap-3">
              <Field label="Reason">
                <TextArea name="reason" rows={2} required maxLength={2000} defaultValue={change?.reason} />
              </Field>
              <Field label="Ticket">
                <Input name="ticket" maxLength={200} defaultValue={change?.ticket ?? ""} placeholder="Optional" />
              </Field>
            </div>
          </Card>
          <Card title="Rollback criteria" hint="Only callers who worked before, and are not waived, count">
            <div className="mb-3 grid grid-cols-3 items-end gap-3 text-xs">
              <Field label="Minutes to watch">
                <Input
                  name="watchMinutes"
                  type="number"
                  required
                  min={0.05}
                  max={10_080}
                  step="any"
                  defaultValue={criteria.watchMinutes}
                />
              </Field>
              <Field label="Blocked callers allowed">
                <Input
                  name="maxBlockedCallers"
                  type="number"
                  required
                  min={0}
                  defaultValue={criteria.maxBlockedCallers}
                />
              </Field>
              <Field label="Refusal rise allowed, points">
                <Input
                  name="maxRefusalRise"
                  type="number"
                  required
                  min={0}
                  max={100}
                  step="any"
                  defaultValue={criteria.maxRefusalRise}
                />
              </Field>
            </div>
            <Check name="autoRollback" defaultChecked={criteria.autoRollback}>
              Roll back by itself if the watch fails
            </Check>
          </Card>
        </div>
        <Card
          title="Verdict"
          hint="A reason without a waiver stops the approval"
          className={verdict.isPlaceholderData && isReady ? "opacity-60" : undefined}
        >
          {isReady ? (
            <Loaded query={verdict}>
              {(data) => <WaiverFields verdict={data} draft={waivers} onChange={setWaivers} />}
            </Loaded>
          ) : list.length === 0 ? (
            <Empty title="The list is empty">A gateway with no version would refuse every client.</Empty>
          ) : (
            <Empty title="This is the current list">Add or remove a version to see who is affected.</Empty>
          )}
        </Card>
      </div>
    </Form>
  );
}
