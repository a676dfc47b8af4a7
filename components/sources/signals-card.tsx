import type { ReactNode } from "react";
import { useView } from "@/components/gateways/gateway-context";
import { Card } from "@/components/ui/card";
import { Ago, type Clock, useClock } from "@/components/ui/clock";
import { Empty, Notice } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { Muted } from "@/components/ui/text";
import type { Reply } from "@/lib/base/contract";
import { formatCount, formatShare, plural } from "@/lib/base/format";
import type { getSources } from "@/lib/traffic/schemas";
import { BLIND_SPOTS, SIGNALS, SOURCE_KINDS } from "@/lib/traffic/source-kinds";

type Sources = Reply<typeof getSources>;
type Source = Sources["sources"][number];

const GAPS_SHOWN = 5;
const spanInWords = ({ from, to }: { from: string; to: string }, clock: Clock): string =>
  `${clock.minute(from)} to ${clock.minute(to)} ${clock.zoneAt(to)}`;

function Stretches({ stretches }: Pick<Source, "stretches">): ReactNode {
  const { range } = useView();
  const clock = useClock();
  const share = (time: string): number => (100 * (Date.parse(time) - range.from)) / (range.to - range.from);
  const inWords = stretches.map((stretch) => spanInWords(stretch, clock)).join("\n") || "No records";
  return (
    <span
      role="img"
      aria-label={inWords}
      title={inWords}
      className="relative block h-2 w-full min-w-32 overflow-hidden rounded-sm bg-raised"
    >
      {stretches.map(({ from, to }) => (
        <span
          key={from}
          className="absolute inset-y-0 min-w-0.5 bg-accent/70"
          style={{ left: `${share(from)}%`, width: `${share(to) - share(from)}%` }}
        />
      ))}
    </span>
  );
}

const COLUMNS: Column<Source>[] = [
  {
    title: "Source",
    className: "min-w-52",
    cell: ({ name, sees }) => {
      const unseen = SIGNALS.filter((signal) => !sees.includes(signal)).map((signal) =>
        BLIND_SPOTS[signal].title.toLowerCase(),
      );
      return (
        <>
          <p className="font-medium">{SOURCE_KINDS[name].title}</p>
          <p className="text-muted text-xs">
            {unseen.length > 0 ? `Cannot see ${unseen.join(", ")}` : "Sees everything"}
          </p>
        </>
      );
    },
  },
  { title: "Records over the range", className: "w-1/3", cell: (source) => <Stretches {...source} /> },
  {
    title: "Requests",
    numeric: true,
    cell: ({ requests }) => (requests > 0 ? formatCount(requests) : <Muted>None</Muted>),
  },
  {
    title: "Joined with others",
    numeric: true,
    cell: ({ joined, requests, ignored }) => formatShare(joined, requests + ignored),
  },
  { title: "Latest", numeric: true, cell: ({ lastAt }) => (lastAt ? <Ago time={lastAt} /> : <Muted>–</Muted>) },
];

function Unjoined({ name, ignored, joined }: Source): ReactNode {
  if (ignored === 0) return null;
  return (
    <Notice tone={ignored > joined ? "warn" : "info"}>
      <span className="font-medium">{SOURCE_KINDS[name].title}:</span> {plural(ignored, "record")} joined no request by
      id, while other sources had traffic. They are left out, so that nothing counts twice.
      {joined === 0 && " None joins at all, so what only this source sees stays invisible."}
    </Notice>
  );
}

export function SignalsCard({ sources, gaps }: Sources): ReactNode {
  const { quietHours } = useView().gateway;
  const clock = useClock();
  const seen = sources.filter(({ lastAt }) => lastAt !== null);
  return (
    <>
      <Card title="Freshness and coverage" hint="Records of one request are joined by its id" flush>
        <Table
          label="Sources"
          columns={COLUMNS}
          rows={seen}
          keyOf={({ name }) => name}
          empty={<Empty title="No records in this range">Upload logs, poll them from AWS, or have them pushed.</Empty>}
        />
      </Card>
      {seen.map((source) => (
        <Unjoined key={source.name} {...source} />
      ))}
      {gaps.length > 0 && seen.length > 0 && (
        <Notice tone="warn">
          <p>
            <span className="font-medium">
              {plural(gaps.length, "gap")} of over {plural(quietHours, "hour")}.
            </span>{" "}
            Either nobody called, or logs are missing. Upload the logs of these times:
          </p>
          <ul>
            {gaps.slice(-GAPS_SHOWN).map((gap) => (
              <li key={gap.from}>{spanInWords(gap, clock)}</li>
            ))}
            {gaps.length > GAPS_SHOWN && <li>…and {formatCount(gaps.length - GAPS_SHOWN)} earlier</li>}
          </ul>
        </Notice>
      )}
    </>
  );
}
