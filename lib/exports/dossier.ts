import type { Entry } from "@/lib/audit/entry";
import { entriesOfSubjects } from "@/lib/audit/read.sql";
import { sum, unique } from "@/lib/base/collections";
import type { Reply } from "@/lib/base/contract";
import { prisma } from "@/lib/base/prisma";
import { iso, type Range } from "@/lib/base/time";
import { historyOf } from "@/lib/changes/history";
import type { Change, RevisionRow } from "@/lib/changes/schemas";
import { toChange, WITH_GATEWAY } from "@/lib/changes/store";
import { runIdsOf } from "@/lib/evidence/cells.sql";
import { summariseWithEvidence } from "@/lib/evidence/groups";
import { matrixOf } from "@/lib/evidence/matrix";
import { readRuns } from "@/lib/evidence/runs";
import type { Matrix, Run } from "@/lib/evidence/schemas";
import type { GatewayRef } from "@/lib/gateways/find";
import { diffVersions } from "@/lib/gateways/version-diff";
import { isLegacy, LEGACY_ERA, UNKNOWN_VERSION } from "@/lib/protocol/versions";
import { series } from "@/lib/traffic/reads/series";
import { sources } from "@/lib/traffic/reads/sources";
import { summarise } from "@/lib/traffic/reads/summary";
import type { getSeries, getSources, Summary } from "@/lib/traffic/schemas";
import { bringUpToDate } from "@/lib/traffic/up-to-date";

type Sources = Reply<typeof getSources>;

export interface Retired {
  version: string;
  retiredAt: string;
  lastAcceptedAt: string | null;
  /** From here on, all is about the time since it was retired. */
  acceptedSince: number;
  /** Working calls that no source shows well enough to say that they were on another version. */
  unclearSince: number;
  requestsSince: number;
  gapsSince: Sources["gaps"];
  /** The share of that time which some source vouches for. Null if it is too short to tell. */
  vouchedShare: number | null;
}

/** All that a bundle says, but for the audit log and the attachments, which are streamed. */
export interface Dossier {
  gateway: string;
  change: number | null;
  range: Range;
  changes: (Change & { entries: Entry[] })[];
  revisions: RevisionRow[];
  summary: Summary;
  series: Reply<typeof getSeries>;
  sources: Sources;
  retired: Retired[];
  matrix: Matrix;
  runs: Run[];
}

async function retirementOf(
  id: string,
  version: string,
  retiredAt: number,
  to: number,
  ever: Summary,
): Promise<Retired> {
  const since = { from: retiredAt, to };
  const [{ workingCalls, requests }, { gaps }] = await Promise.all([summarise(id, since), sources(id, since)]);
  const unvouched = sum(gaps.map((gap) => Date.parse(gap.to) - Date.parse(gap.from)));
  return {
    version,
    retiredAt: iso(retiredAt),
    lastAcceptedAt: ever.versions.find((each) => each.version === version)?.lastUsedAt ?? null,
    acceptedSince: workingCalls[version] ?? 0,
    unclearSince: sum([workingCalls[UNKNOWN_VERSION], isLegacy(version) ? workingCalls[LEGACY_ERA] : 0]),
    requestsSince: requests,
    gapsSince: gaps,
    // Quiet that is too short to be a gap must not make a time without any data look complete.
    vouchedShare: requests === 0 && gaps.length === 0 ? null : 1 - unvouched / (to - retiredAt),
  };
}

/** The versions that were once listed, and are not at the end of the period. */
async function retiredBy(id: string, newestFirst: RevisionRow[], to: number): Promise<Retired[]> {
  const lists = newestFirst.filter(({ supportedVersions }) => supportedVersions.length > 0).toReversed();
  const removedAt = new Map<string, number>();
  for (const [i, { supportedVersions, since }] of lists.entries()) {
    const { added, removed } = diffVersions(lists[i - 1]?.supportedVersions ?? [], supportedVersions);
    for (const version of added) removedAt.delete(version);
    for (const version of removed) removedAt.set(version, Date.parse(since));
  }
  if (removedAt.size === 0) return [];
  const ever = await summarise(id, { from: 0, to });
  return Promise.all([...removedAt].map(([version, at]) => retirementOf(id, version, at, to, ever)));
}

async function changesIn(gatewayKey: number, { from, to }: Range, id: number | null): Promise<Dossier["changes"]> {
  const rows = await prisma().change.findMany({
    where: id ? { id } : { gatewayKey, createdAt: { lt: new Date(to) } },
    orderBy: { id: "asc" },
    ...WITH_GATEWAY,
  });
  const entries = await entriesOfSubjects(rows.map((row) => `change:${row.id}`));
  return rows
    .map((row) => ({ ...toChange(row), entries: entries.filter(({ subject }) => subject === `change:${row.id}`) }))
    .filter((change) => id || change.entries.some(({ at }) => Date.parse(at) >= from));
}

export async function dossierOf({ id, key }: GatewayRef, range: Range, change: number | null): Promise<Dossier> {
  await bringUpToDate(key);
  const revisions = (await historyOf(id)).filter(({ since }) => Date.parse(since) < range.to);
  const matrix = await matrixOf(id, range, Number.POSITIVE_INFINITY);
  const clientIds = unique(matrix.rows.flatMap(({ client }) => client?.id ?? []));
  return {
    gateway: id,
    change,
    range,
    changes: await changesIn(key, range, change),
    revisions,
    summary: await summariseWithEvidence(id, range),
    series: await series(id, range),
    sources: await sources(id, range),
    retired: await retiredBy(id, revisions, range.to),
    matrix,
    runs: await readRuns((await runIdsOf({ gatewayKey: key, clientIds })).reverse()),
  };
}
