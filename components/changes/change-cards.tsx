import clsx from "clsx";
import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { ClientLink } from "@/components/clients/client-link";
import { CellLink } from "@/components/evidence/cell-link";
import { StatusBadge } from "@/components/evidence/status";
import { Card, Fact, Facts } from "@/components/ui/card";
import { Ago, Time } from "@/components/ui/clock";
import { Loaded } from "@/components/ui/states";
import { AndMore, CodeBlock, Muted, NotVisible } from "@/components/ui/text";
import { listAudit } from "@/lib/audit/schemas";
import { formatCount, plural } from "@/lib/base/format";
import { MINUTE } from "@/lib/base/time";
import { type Change, getInstructions } from "@/lib/changes/schemas";
import { deedOf } from "@/lib/changes/words";
import { ListDiff } from "./badges";

const BLOCKED_NAMED = 20;

function criteriaInWords({ watchMinutes, maxBlockedCallers, maxRefusalRise }: Change["criteria"]): string {
  const length = watchMinutes < 1 ? plural(Math.round(watchMinutes * 60), "second") : plural(watchMinutes, "minute");
  const blocked =
    maxBlockedCallers === 0 ? "any caller is" : `more than ${plural(maxBlockedCallers, "caller is", "callers are")}`;
  return `${length}. It fails if ${blocked} newly blocked, or refusals rise by more than ${plural(maxRefusalRise, "point")}.`;
}

export function ProposalCard({
  change: { before, after, reason, ticket, authorName, criteria },
}: {
  change: Change;
}): ReactNode {
  return (
    <Card title="Proposal">
      <Facts>
        <Fact name="Versions">
          <ListDiff before={before} after={after} whole />
        </Fact>
        <Fact name="Reason">{reason}</Fact>
        <Fact name="Ticket">{ticket}</Fact>
        <Fact name="By">{authorName}</Fact>
        <Fact name="Watch">{criteriaInWords(criteria)}</Fact>
        <Fact name="On failure">{criteria.autoRollback ? "Rolls back by itself" : "Stays as it is"}</Fact>
      </Facts>
    </Card>
  );
}

function NewlyBlocked({ blocked, after }: NonNullable<Change["watch"]>): ReactNode {
  if (blocked.length === 0) return after.requests === 0 ? <NotVisible /> : "Nobody";
  return (
    <>
      {blocked.slice(0, BLOCKED_NAMED).map((client) => (
        <span key={`${client.id} ${client.blockedCaller}`} className="flex items-center gap-2">
          <ClientLink client={client} /> <Muted>{client.blockedCaller}</Muted>
        </span>
      ))}
      <AndMore total={blocked.length} shown={BLOCKED_NAMED} />
    </>
  );
}

export function WatchCard({ change: { watch, appliedAt, criteria, waivers } }: { change: Change }): ReactNode {
  if (!appliedAt) return null;
  const until = Date.parse(appliedAt) + criteria.watchMinutes * MINUTE;
  const refused = ({ refused, requests }: { refused: number; requests: number }): string =>
    `${formatCount(refused)} of ${plural(requests, "request")}`;
  return (
    <Card
      title="Watch"
      hint={
        <>
          From <Time time={appliedAt} to="second" /> to <Time time={until} to="second" />
          {!watch?.result && ". The result waits for late records"}
        </>
      }
    >
      <p className={clsx("mb-3 font-medium", watch?.result === "failed" && "text-bad")}>
        {watch?.text ?? "Waiting for the first data…"}
      </p>
      {watch && (
        <Facts>
          <Fact name="Refused before">{refused(watch.before)}</Fact>
          <Fact name="Refused after">{refused(watch.after)}</Fact>
          <Fact name="Newly blocked">
            <NewlyBlocked {...watch} />
          </Fact>
          {waivers.length > 0 && <Fact name="Not counted">Clients with a waiver, who may well be refused</Fact>}
        </Facts>
      )}
    </Card>
  );
}

export function ProbeCard({ change: { probe, after } }: { change: Change }): ReactNode {
  if (!probe) return null;
  const { result, text } = probe;
  return (
    <Card title="Probe" hint="What the endpoint did shortly after the change">
      <p className="break-words">
        <StatusBadge status={result === "notRun" ? "skipped" : result} /> {text}{" "}
        {result !== "notRun" && <CellLink cell={{ version: after.at(-1) ?? "" }}>Evidence</CellLink>}
      </p>
    </Card>
  );
}

export function InstructionsCard({ change }: { change: Change }): ReactNode {
  const instructions = useRead(getInstructions, { params: { changeId: change.id } }, { refetchInterval: MINUTE });
  return (
    <Card>
      <Loaded query={instructions} height={20}>
        {({ title, text }) => (
          <details open={change.state === "handedOver"}>
            <summary className="font-semibold">{title}</summary>
            <div className="mt-3">
              <CodeBlock text={text} />
            </div>
          </details>
        )}
      </Loaded>
    </Card>
  );
}

export function TimelineCard({ change }: { change: Change }): ReactNode {
  const audit = useRead(listAudit, { query: { subject: `change:${change.id}` } });
  return (
    <Card title="Timeline" hint="From the audit log">
      <Loaded query={audit} height={40}>
        {({ entries }) => (
          <ol className="flex flex-col gap-2">
            {entries.toReversed().map(({ sequence, at, actorName, action, detail }) => (
              <li key={sequence} className="grid grid-cols-[minmax(0,1fr)_auto] gap-x-3">
                <p className={clsx(/override|alarm|fail/.test(action) && "font-medium text-bad")}>
                  <span className="font-medium">{actorName}</span> {deedOf(action)}
                </p>
                <Muted>
                  <Ago time={at} />
                </Muted>
                <p className="col-span-2 break-words text-muted empty:hidden">
                  {String(detail.comment ?? detail.note ?? "")}
                </p>
              </li>
            ))}
          </ol>
        )}
      </Loaded>
    </Card>
  );
}
