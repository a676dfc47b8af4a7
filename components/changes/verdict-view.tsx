import type { ReactNode } from "react";
import { ClientLink } from "@/components/clients/client-link";
import { CellLink } from "@/components/evidence/cell-link";
import { Notice } from "@/components/ui/states";
import { AndMore } from "@/components/ui/text";
import { formatDay } from "@/lib/base/format";
import type { NamedClient } from "@/lib/changes/schemas";
import { verdictInWords } from "@/lib/changes/words";
import { LevelBadge } from "./badges";
import { ReasonList, type ReasonListProps } from "./reason-list";

const CLIENTS_NAMED = 30;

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

export function VerdictView({ verdict, ...listing }: ReasonListProps): ReactNode {
  const { from, to, adjustments, safeFrom } = verdict;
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
      <ReasonList verdict={verdict} {...listing} />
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
      <Clients title="Have asked for an added version, and can have it when they reconnect" clients={verdict.movesUp} />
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
