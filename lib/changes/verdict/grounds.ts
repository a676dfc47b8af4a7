import { unique } from "@/lib/base/collections";
import { pool, query } from "@/lib/base/sql";
import { iso, type Range } from "@/lib/base/time";
import { type BuildCell, cellsOfClients, cellsOfGateway } from "@/lib/evidence/cells.sql";
import type { EvidenceSettings } from "@/lib/evidence/schemas";
import { evidenceSettingsOf } from "@/lib/evidence/settings";
import type { Judged } from "@/lib/evidence/status";
import type { GatewayRef } from "@/lib/gateways/find";
import { NEGOTIATION_LASTS } from "@/lib/traffic/connections/connection";
import { joinUsage } from "@/lib/traffic/rollups/dimensions";
import { type Observations, observe } from "./observations";

export interface TestedBuild extends BuildCell {
  /** It passed, and nothing in its traffic speaks against that. */
  excuses: boolean;
}

/** All that a verdict rests on: what traffic shows, and what tests do. */
export interface Grounds extends Observations {
  tested: Map<number, TestedBuild[]>;
  gatewayCells: Judged[];
  required: Pick<EvidenceSettings, "requiredOfGateway" | "requiredOfClients">;
}

/** The builds for which some caller's latest connection is a downgrade or lacks the header. */
async function misbehaving(
  gatewayKey: number,
  { usage, window }: Observations,
  clientIds: number[],
): Promise<Set<string>> {
  if (clientIds.length === 0) return new Set();
  const findings = await query<{ clientId: number; caller: string; build: string; at: number }>(
    pool(),
    `SELECT client_id AS "clientId", caller, build, max(opened_at) AS at FROM finding
     WHERE gateway_key = $1 AND client_id = ANY($2) AND kind IN ('downgrade', 'missingHeader') AND opened_at < $3 GROUP BY 1, 2, 3`,
    [gatewayKey, clientIds, iso(window.to)],
  );
  const cells = Map.groupBy(
    unique(findings.map(({ clientId }) => clientId)).flatMap((id) => usage.cellsOf(id)),
    ({ clientId, value }) => `${clientId} ${value}`,
  );
  const isLatest = ({ clientId, caller, build, at }: (typeof findings)[number]): boolean | undefined =>
    cells
      .get(`${clientId} ${joinUsage(caller, build)}`)
      ?.every(({ kind, last }) => kind.role !== "negotiated" || last <= at + NEGOTIATION_LASTS);
  return new Set(findings.filter(isLatest).map(({ clientId, build }) => `${clientId} ${build}`));
}

export async function groundsFor(gateway: GatewayRef, window?: Partial<Range>): Promise<Grounds> {
  const [observed, required] = await Promise.all([observe(gateway, window), evidenceSettingsOf(gateway.key)]);
  const [cells, gatewayCells] = await Promise.all([
    cellsOfClients([...observed.clients.keys()], observed.usage.builds()),
    required.requiredOfGateway.length > 0 ? cellsOfGateway(gateway.key) : [],
  ]);
  const passing = new Set(cells.filter((cell) => cell.status === "passed" && !cell.isDefaultBuild));
  const doubted = await misbehaving(
    gateway.key,
    observed,
    [...passing].map(({ clientId }) => clientId),
  );
  const tested = cells.map((cell) => ({
    ...cell,
    excuses: passing.has(cell) && !doubted.has(`${cell.clientId} ${cell.build}`),
  }));
  return { ...observed, tested: Map.groupBy(tested, ({ clientId }) => clientId), gatewayCells, required };
}
