"use client";

import { useQueryClient } from "@tanstack/react-query";
import { redirect, useParams } from "next/navigation";
import { type ReactNode, use, useEffect, useState } from "react";
import { useRead, useWrite } from "@/components/api/hooks";
import { ExportButton } from "@/components/audit/export-button";
import { TestClientButton } from "@/components/evidence/test-client-button";
import { useView } from "@/components/gateways/gateway-context";
import { gatewayHref } from "@/components/gateways/href";
import { useMay, type Viewer, ViewerContext } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Time } from "@/components/ui/clock";
import { Page } from "@/components/ui/page";
import { Loaded, Notice } from "@/components/ui/states";
import { formatDay } from "@/lib/base/format";
import { SECOND } from "@/lib/base/time";
import {
  type Change,
  editChange,
  getChange,
  getReview,
  listRevisions,
  PENDING_STATES,
  type Reason,
} from "@/lib/changes/schemas";
import { isSameList } from "@/lib/gateways/version-diff";
import { alarmInWords } from "./alarms";
import { StateBadges } from "./badges";
import { InstructionsCard, ProbeCard, ProposalCard, TimelineCard, WatchCard } from "./change-cards";
import { ProposalForm } from "./proposal-form";
import { ApplyButton, CancelButton, ReviewActions } from "./review-actions";
import { RollbackButton } from "./rollback";
import { VerdictView } from "./verdict-view";

function nextStepOf({ state, applyAt, authorIds }: Change, viewer: Viewer, isConnected: boolean): ReactNode {
  if (state === "proposed" && authorIds.includes(viewer.id))
    return `An approver other than you must review this.${viewer.isDemo ? " Switch to the other user in the banner above." : ""}`;
  if (state === "approved") return "Nothing changes on the gateway until someone applies this.";
  if (state === "scheduled" && applyAt)
    return (
      <>
        It is applied from <Time time={applyAt} />, once the watch of any earlier change is over.
      </>
    );
  if (state !== "handedOver") return undefined;
  return `Apply the snippet below. ${isConnected ? "Erawatch confirms the change when it sees the new list." : "Then declare the new list in the gateway's settings, which confirms the change."}`;
}

function WaiverNote({ reason, change }: { reason: Reason; change: Change }): ReactNode {
  const waiver = change.waivers.find(({ key }) => key === reason.key);
  if (!waiver)
    return (
      <p className="mt-1 font-medium text-bad text-xs">{change.approval?.isOverride ? "Overridden" : "No waiver"}</p>
    );
  return (
    <p className="mt-1 text-xs">
      <span className="font-medium">Waived until {formatDay(waiver.expiresAt)}:</span> {waiver.reason}
    </p>
  );
}

function Editor({ change, close }: { change: Change; close(): void }): ReactNode {
  const write = useWrite(editChange);
  return (
    <Page
      title={`Edit change ${change.id}`}
      subtitle="Saving withdraws any approval, and makes you one of its authors."
      actions={<Button onClick={close}>Discard edits</Button>}
    >
      <ProposalForm
        change={change}
        initialList={change.after}
        write={write}
        onSubmit={(body) => write.mutate({ params: { changeId: change.id }, body }, { onSuccess: close })}
      />
    </Page>
  );
}

function ChangePage({ change, onEdit }: { change: Change; onEdit(): void }): ReactNode {
  const { params, gateway, served = [] } = useView();
  const { state, approval, note } = change;
  const mayManage = useMay("manage");
  const isOpen = PENDING_STATES.includes(state) || state === "stale";
  const review = useRead(getReview, { params: { changeId: change.id } }, { enabled: state === "proposed" });
  const revisions = useRead(listRevisions, { params }).data?.revisions ?? [];
  const previous =
    change.appliedAt &&
    isSameList(served, change.after) &&
    revisions.find((each) => each.rollback && isSameList(each.supportedVersions, change.before));
  const nextStep = nextStepOf(change, use(ViewerContext), gateway.driver === "agentcore");
  const withWaivers = {
    beside: (reason: Reason) => <WaiverNote reason={reason} change={change} />,
    waived: new Set(change.waivers.map(({ key }) => key)),
  };

  const actions = (
    <>
      {mayManage && isOpen && <CancelButton change={change} />}
      {isOpen ? mayManage && <TestClientButton list={change.after} /> : <ExportButton changeId={change.id} />}
      {mayManage && isOpen && <Button onClick={onEdit}>Edit</Button>}
      {state === "proposed" && review.data && <ReviewActions change={change} review={review.data} />}
      {mayManage && (state === "approved" || state === "scheduled") && <ApplyButton change={change} />}
      {mayManage && previous && <RollbackButton revision={previous} look="danger" />}
    </>
  );
  return (
    <Page
      title={
        <>
          Change {change.id} <StateBadges change={{ ...change, isOverride: approval?.isOverride ?? false }} />
        </>
      }
      actions={actions}
    >
      {change.alarm.length > 0 && <Notice tone="bad">{alarmInWords(change)}</Notice>}
      {note && <Notice tone={state === "failed" ? "bad" : "warn"}>{note}</Notice>}
      {nextStep && <Notice>{nextStep}</Notice>}
      <div className="grid items-start gap-4 xl:grid-cols-[minmax(0,1fr)_26rem]">
        <div className="flex flex-col gap-4">
          <WatchCard change={change} />
          <ProbeCard change={change} />
          {state === "proposed" && (
            <Card title="Verdict" hint="As of now">
              <Loaded query={review}>{({ verdict }) => <VerdictView verdict={verdict} {...withWaivers} />}</Loaded>
            </Card>
          )}
          {approval && (
            <Card
              title="Verdict"
              hint={
                <>
                  As {approval.byName} saw it at <Time time={approval.at} />
                </>
              }
            >
              <VerdictView verdict={approval.verdict} {...withWaivers} />
            </Card>
          )}
          <InstructionsCard change={change} />
        </div>
        <div className="flex flex-col gap-4">
          <ProposalCard change={change} />
          <TimelineCard change={change} />
        </div>
      </div>
    </Page>
  );
}

/** An approved change holds its whole verdict, so it is read often only while the worker moves it on. */
const pauseFor = (change: Change | undefined): number =>
  (change && ["proposed", "scheduled", "applying", "watching"].includes(change.state) ? 1.5 : 10) * SECOND;

export function ChangeScreen(): ReactNode {
  const changeId = Number(useParams<{ changeId: string }>().changeId);
  const { gateway } = useView();
  const [isEditing, setEditing] = useState(false);
  const query = useRead(getChange, { params: { changeId } }, { refetchInterval: ({ state }) => pauseFor(state.data) });

  // The worker moves a change on, and with it the gateway's list and history.
  const queries = useQueryClient();
  const stage = query.data && `${query.data.state} ${query.data.probe?.result}`;
  useEffect(() => void (stage && queries.invalidateQueries()), [stage, queries]);

  return (
    <Loaded query={query} height={0}>
      {(change) => {
        if (change.gateway !== gateway.id) return redirect(gatewayHref(change.gateway, `/changes/${change.id}`));
        return isEditing ? (
          <Editor change={change} close={() => setEditing(false)} />
        ) : (
          <ChangePage key={change.id} change={change} onEdit={() => setEditing(true)} />
        );
      }}
    </Loaded>
  );
}
