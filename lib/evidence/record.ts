import { type Actor, type Audit, audited } from "@/lib/audit/chain";
import { itemAt, unique } from "@/lib/base/collections";
import type { Parsed } from "@/lib/base/contract";
import { sha256 } from "@/lib/base/digest";
import { Refusal } from "@/lib/base/errors";
import type { Transaction } from "@/lib/base/prisma";
import { requireDurableDatabase } from "@/lib/base/settings";
import { iso, MINUTE } from "@/lib/base/time";
import { identitiesOf } from "@/lib/clients/named";
import { findGateway, type GatewayRef } from "@/lib/gateways/find";
import { readRuns } from "./runs";
import { requireScenarios } from "./scenarios";
import type { Particulars, Result, Run, recordRun } from "./schemas";
import { worstOfEach } from "./status";
import type { Path, Way } from "./vocabulary";

const CLOCKS_MAY_DIFFER = 5 * MINUTE;

export type NewRun = Partial<Particulars> & { version: string; way: Way; results: Result[] };

type Attached = Particulars["attachments"][number];

export const jsonAttachment = (name: string, value: unknown): Attached => ({
  name,
  content: Buffer.from(JSON.stringify(value, null, 2)).toString("base64"),
});

/** What makes a run impossible, if anything. */
export function faultIn({ client, build, path, testedAt = 0, attachments = [] }: NewRun): string | undefined {
  if (client && !build) return "Evidence belongs to one build. Name the version that the client declares.";
  if (!client && (build || (path && path !== "gateway"))) return "Name the client that was tested.";
  if (client && path === "gateway") return "A test of the gateway alone has no client.";
  if (testedAt > Date.now() + CLOCKS_MAY_DIFFER) return `The time of the test, ${iso(testedAt)}, is in the future.`;
  if (unique(attachments.map(({ name }) => name)).length < attachments.length)
    return "Two attachments have the same name.";
  return undefined;
}

async function requireCorrectable(tx: Transaction, id: number): Promise<void> {
  const earlier = await tx.evidenceRun.findUnique({ where: { id }, include: { supersededBy: true } });
  if (!earlier) throw new Refusal("notFound", `There is no run ${id} to correct.`);
  if (earlier.supersededBy)
    throw new Refusal("conflict", `Run ${earlier.supersededBy.id} has superseded run ${id}. Correct that one.`);
}

/** Stores each file once, however many runs it goes with. */
async function storeFiles(tx: Transaction, runs: NewRun[]): Promise<Map<Attached, Run["attachments"][number]>> {
  const stored = new Map<Attached, Run["attachments"][number]>();
  for (const attached of unique(runs.flatMap(({ attachments = [] }) => attachments))) {
    const content = Buffer.from(attached.content, "base64");
    const digest = sha256(content);
    await tx.attachedFile.createMany({ data: { sha256: digest, content }, skipDuplicates: true });
    stored.set(attached, { name: attached.name, size: content.length, sha256: digest });
  }
  return stored;
}

type Described = Pick<NewRun, "build" | "version" | "way" | "note"> & { path: Path; links: string[]; testedAt: Date };

function describe({ client, build, version, way, path, note, links = [], testedAt = Date.now() }: NewRun): Described {
  // A time that ran ahead would outrank the next test.
  const at = new Date(Math.min(testedAt, Date.now()));
  return { build, version, path: path ?? (client ? "client" : "gateway"), way, note, links, testedAt: at };
}

/** Part of an audited write. Each run's audit entry holds the digests of all that is stored. Returns their ids. */
export async function appendRuns(
  tx: Transaction,
  audit: Audit,
  actor: Actor,
  gateway: Pick<GatewayRef, "id" | "key">,
  given: NewRun[],
): Promise<number[]> {
  requireDurableDatabase("Evidence");
  for (const run of given) {
    const fault = faultIn(run);
    if (fault) throw new Refusal("invalid", fault);
    if (run.supersedes) await requireCorrectable(tx, run.supersedes);
  }
  const identities = await identitiesOf(
    tx,
    given.flatMap(({ client }) => client ?? []),
  );
  const files = await storeFiles(tx, given);
  const runs = given.map((run) => ({
    identity: run.client ? identities.shift() : undefined,
    described: describe(run),
    supersedes: run.supersedes,
    results: worstOfEach(run.results),
    attachments: (run.attachments ?? []).flatMap((attached) => files.get(attached) ?? []),
  }));

  const created = await tx.evidenceRun.createManyAndReturn({
    data: runs.map(({ identity, described, supersedes }) => ({
      ...described,
      gatewayKey: gateway.key,
      identityName: identity?.name,
      identityCaller: identity?.caller,
      recordedBy: actor.name,
      supersedesId: supersedes,
    })),
    select: { id: true },
  });
  const ids = created.map(({ id }) => id);
  const ofRun = <Row>(rows: Row[], i: number): (Row & { runId: number })[] =>
    rows.map((row) => ({ ...row, runId: itemAt(ids, i) }));
  await tx.evidenceResult.createMany({ data: runs.flatMap(({ results }, i) => ofRun(results, i)) });
  await tx.attachment.createMany({ data: runs.flatMap(({ attachments }, i) => ofRun(attachments, i)) });

  for (const [i, { identity, described, supersedes, results, attachments }] of runs.entries()) {
    audit(supersedes ? "evidence.correct" : "evidence.record", `evidence:${ids[i]}`, {
      gateway: gateway.id,
      client: identity?.name,
      ...described,
      supersedes,
      outcomes: Object.fromEntries(results.map(({ scenario, outcome }) => [scenario, outcome])),
      attachments,
    });
  }
  return ids;
}

/** All of them or none. */
export async function recordRuns(actor: Actor, gatewayId: string, runs: NewRun[]): Promise<{ runs: Run[] }> {
  const gateway = await findGateway(gatewayId);
  return { runs: await readRuns(await audited(actor, (tx, audit) => appendRuns(tx, audit, actor, gateway, runs))) };
}

export async function recordReported(
  actor: Actor,
  gatewayId: string,
  run: Parsed<typeof recordRun>["body"],
): Promise<{ runs: Run[] }> {
  await requireScenarios(run.results.map(({ scenario }) => scenario));
  return recordRuns(actor, gatewayId, [{ ...run, way: "form" }]);
}
