import { compareText, groupBy, itemAt, sum, unique } from "@/lib/base/collections";
import type { Parsed, Reply } from "@/lib/base/contract";
import { iso } from "@/lib/base/time";
import { clientsById } from "@/lib/clients/read.sql";
import { type Client, clientTitle } from "@/lib/clients/schemas";
import { readTotals } from "../rollups/read";
import type { Cell } from "../rollups/tally";
import type { BreakdownRow, Figures, getAuthFailures, getBreakdown } from "../schemas";
import { OTHERS } from "../vocabulary";
import { figuresOf, groupCells, latest } from "./figures";
import { type Filter, OUTCOME_DIMENSIONS, readScope, scopeOf } from "./scope";

const MAX_ROWS = 200;

type Query = Parsed<typeof getBreakdown>["query"];

const labelOf = (client: Client | undefined, name: string): string =>
  client && Object.hasOwn(client.labels, name) ? (client.labels[name] ?? "") : "";

function headingOf(
  { by, labelName }: Query,
  { clientId, value }: Cell<unknown>,
  client: Client | undefined,
): Pick<BreakdownRow, "title" | "filter"> {
  const name = client ? clientTitle(client) : "";
  switch (by) {
    case "client":
      return { title: name, filter: { client: clientId } };
    case "build":
      return { title: `${name} ${value || "(build not visible)"}`, filter: { client: clientId, build: value } };
    case "label":
      return {
        title: labelOf(client, labelName) || `(no ${labelName})`,
        filter: { label: `${labelName}=${labelOf(client, labelName)}` },
      };
    default:
      return { title: value || "(not visible)", filter: { [by]: value } };
  }
}

const faultsIn = ({ faults }: Figures): number => sum(Object.values(faults).map(({ count }) => count));

export async function breakdown(gatewayId: string, query: Query): Promise<Reply<typeof getBreakdown>> {
  const { by, labelName, rank } = query;
  const cells = await readScope(
    await scopeOf(
      gatewayId,
      query,
      OUTCOME_DIMENSIONS.find((name) => name === by),
    ),
  );
  const clients = await clientsById(new Set([...cells.outcomes, ...cells.findings].map(({ clientId }) => clientId)));
  const keyOf = ({ clientId, value }: Cell<unknown>): string | number => {
    if (by === "label") return labelOf(clients.get(clientId), labelName);
    return by === "client" ? clientId : by === "build" ? `${clientId} ${value}` : value;
  };

  const groups = [...groupCells(cells, keyOf).values()]
    .map((own) => {
      const sample = own.outcomes[0] ?? itemAt(own.findings, 0);
      return { own, row: { ...headingOf(query, sample, clients.get(sample.clientId)), ...figuresOf(own) } };
    })
    .sort(
      ({ row: a }, { row: b }) =>
        (rank === "faults" ? faultsIn(b) - faultsIn(a) : 0) || b.requests - a.requests || compareText(a.title, b.title),
    );
  const rows = groups.slice(0, MAX_ROWS).map(({ row }) => row);
  const rest = groups.slice(MAX_ROWS).map(({ own }) => own);
  if (rest.length === 0) return { rows };
  const others = figuresOf({
    outcomes: rest.flatMap((own) => own.outcomes),
    findings: rest.flatMap((own) => own.findings),
  });
  return { rows: [...rows, { title: OTHERS, filter: null, ...others }] };
}

export async function authFailures(gatewayId: string, filter: Filter): Promise<Reply<typeof getAuthFailures>> {
  const { gatewayKey, range, hasClient } = await scopeOf(gatewayId, filter);
  const { auth } = await readTotals(gatewayKey, ["auth"], range);
  const groups = groupBy(
    auth.filter(({ clientId }) => hasClient(clientId)),
    ({ kind, value }) => `${kind} ${value}`,
  );
  const rows = [...groups.values()].map((cells) => ({
    cause: itemAt(cells, 0).kind,
    issuer: itemAt(cells, 0).value || null,
    count: sum(cells.map(({ count }) => count)),
    clients: unique(cells.map(({ clientId }) => clientId)).length,
    lastAt: iso(latest(cells)?.last ?? 0),
  }));
  return { rows: rows.sort((a, b) => b.count - a.count) };
}
