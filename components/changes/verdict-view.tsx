import type { ReactNode } from "react";
import { ClientLink } from "@/components/clients/client-link";
import { CellLink } from "@/components/evidence/cell-link";
import { useView } from "@/components/gateways/gateway-context";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/states";
import { AndMore } from "@/components/ui/text";
import { formatDay } from "@/lib/base/format";
import type { NamedClient, Reason, Verdict } from "@/lib/changes/schemas";
import { verdictInWords } from "@/lib/changes/words";
import { LevelBadge } from "./badges";

const CLIENTS_NAMED = 30;

/** By name, since rows in order of last use would swap places while their waivers are typed. */
const worstFirst = (a: Reason, b: Reason): number =>
  Number(b.level === "unsafe") - Number(a.level === "unsafe") || a.text.localeCompare(b.text, "en");

function Clients<Client extends NamedClient>({
  title,
  clients,
  beside,
}: {
  title: string;
  clients: Client[];
  beside?(client: Client): ReactNode;
}): ReactNode {
  if (clients.length === 0) return null;
  return (
    <div className="flex flex-wrap items-center gap-x-4 border-t py-2.5">
      <h3 className="w-full text-muted">{title}</h3>
      {clients.slice(0, CLIENTS_NAMED).map((client) => (
        <span key={client.id} className="flex items-center gap-2">
          <ClientLink client={client} />
          {beside?.(client)}
        </span>
      ))}
      <AndMore total={clients.length} shown={CLIENTS_NAMED} />
    </div>
  );
}

interface VerdictViewProps {
  verdict: Verdict;
  /** Shown under each reason, such as its waiver. */
  beside?(reason: Reason): ReactNode;
  /** For the reasons' links. In a form they open a tab, so that nothing typed is lost. */
  target?: "_blank";
}

export function VerdictView({ verdict, beside, target }: VerdictViewProps): ReactNode {
  const { href } = useView();
  const { from, to, reasons, disrupted, adjustments, safeFrom } = verdict;
  const disruptedKeys = new Set(disrupted.map(({ id }) => `client:${id}`));
  return (
    <div className="-mb-2.5">
      <p className="flex flex-wrap items-center gap-2 font-medium text-base">
        <LevelBadge level={verdict.verdict} />
        {verdictInWords(verdict)}
      </p>
      <p className="mt-1 mb-3 text-muted">
        Judged on {formatDay(from)} to {formatDay(to)}.
        {safeFrom && ` It can be safe on ${formatDay(safeFrom)} at the earliest.`}
      </p>
      <ul aria-label="Reasons">
        {reasons.toSorted(worstFirst).map((reason) => (
          <li
            key={reason.key}
            className="grid items-start justify-items-start gap-x-3 gap-y-1 border-t py-2.5 sm:grid-cols-[5.75rem_minmax(0,1fr)]"
          >
            {disruptedKeys.has(reason.key) ? (
              <LevelBadge level="unknown">Disrupted</LevelBadge>
            ) : (
              <LevelBadge level={reason.level}>{reason.level === "unsafe" ? "Breaks" : "Unknown"}</LevelBadge>
            )}
            <div className="w-full break-words">
              <p>
                {reason.text}{" "}
                {reason.evidence ? (
                  <CellLink cell={reason.evidence} target={target}>
                    Evidence
                  </CellLink>
                ) : (
                  <Link
                    href={href(reason.requests ? "/requests" : "/sources", { ...reason.requests, from, to })}
                    target={target}
                    className="link"
                  >
                    {reason.requests ? "Requests" : "Sources"}
                  </Link>
                )}
                {reason.requests?.client && (
                  <Link href={href(`/clients/${reason.requests.client}`)} target={target} className="link ml-2">
                    Client
                  </Link>
                )}
              </p>
              <p className="text-muted">
                {reason.remedy}
                {reason.safeFrom && ` Settled on ${formatDay(reason.safeFrom)} at the earliest.`}
              </p>
              {beside?.(reason)}
            </div>
          </li>
        ))}
      </ul>
      <Clients title="Have moved" clients={verdict.moved} />
      <Clients
        title="Excused by test evidence, and should recover by reconnecting"
        clients={verdict.tested}
        beside={({ evidence }) =>
          evidence.map((cell) => (
            <CellLink key={cell.build} cell={cell}>
              {cell.build} on {cell.version}
            </CellLink>
          ))
        }
      />
      <Clients
        title="Have asked for an added version, and should move up when they reconnect"
        clients={verdict.movesUp}
      />
      <Clients
        title="Get counter-offers, and may now be offered a version that they did not ask for"
        clients={verdict.mayBeOffered}
      />
      {adjustments.map((adjustment) => (
        <div key={adjustment} className="mb-2.5">
          <Notice tone="warn">{adjustment}</Notice>
        </div>
      ))}
    </div>
  );
}
