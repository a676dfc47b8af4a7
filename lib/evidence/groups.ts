import { unique } from "@/lib/base/collections";
import { isModern } from "@/lib/protocol/versions";
import { modernCalls } from "@/lib/traffic/headline";
import type { Filter } from "@/lib/traffic/reads/scope";
import { summarise } from "@/lib/traffic/reads/summary";
import type { ClientRow, Summary } from "@/lib/traffic/schemas";
import type { ClientGroup } from "@/lib/traffic/vocabulary";
import { type BuildCell, cellsOfClients } from "./cells.sql";

/** Traffic shows what a client did, and evidence what it can do. Where they disagree, it is uncertain. */
function groupWithEvidence(row: ClientRow, cells: BuildCell[]): ClientGroup {
  const { group, builds, findings, workingCalls } = row;
  const has = (build: string | undefined, status: string): boolean =>
    cells.some((cell) => cell.build === build && cell.status === status && isModern(cell.version));

  if (has(builds[0], "failed")) return modernCalls(workingCalls) > 0 ? "uncertain" : "legacyOnly";
  if (group === "modern" || !has(builds[0], "passed")) return group;
  const isDoubted = findings.downgrade || findings.missingHeader || cells.some((cell) => cell.isDefaultBuild);
  return !isDoubted && builds.every((build) => has(build, "passed")) ? "modern" : "uncertain";
}

export async function summariseWithEvidence(gatewayId: string, filter: Filter): Promise<Summary> {
  const summary = await summarise(gatewayId, filter);
  const rows = [...summary.clients, ...summary.moreClients];
  const cells = Map.groupBy(
    await cellsOfClients(
      rows.map(({ id }) => id),
      unique(rows.flatMap(({ builds }) => builds)),
    ),
    ({ clientId }) => clientId,
  );
  for (const row of rows) {
    const own = cells.get(row.id);
    const group = own ? groupWithEvidence(row, own) : row.group;
    if (group === row.group) continue;
    summary.clientCounts[row.group]--;
    summary.clientCounts[group]++;
    if (group === "modern") summary.modernByEvidence = (summary.modernByEvidence ?? 0) + 1;
    Object.assign(row, { group, groupFromEvidence: true });
  }
  return summary;
}
