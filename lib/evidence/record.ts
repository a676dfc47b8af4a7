import { type Actor, type Audit, audited } from "@/lib/audit/chain";
import { unique } from "@/lib/base/collections";
import type { Parsed } from "@/lib/base/contract";
import { sha256 } from "@/lib/base/digest";
import { Refusal } from "@/lib/base/errors";
import type { Transaction } from "@/lib/base/prisma";
import { requireDurableDatabase } from "@/lib/base/settings";
import { iso, MINUTE } from "@/lib/base/time";
import { identityOf } from "@/lib/clients/named";
import { findGateway, type GatewayRef } from "@/lib/gateways/find";
import { readRuns } from "./runs";
import { requireScenarios } from "./scenarios";
import type { Particulars, Result, Run, recordRun } from "./schemas";
import { worstOfEach } from "./status";
import type { Way } from "./vocabulary";

const CLOCKS_MAY_DIFFER = 5 * MINUTE;

export type NewRun = Partial<Particulars> & { version: string; way: Way; results: Result[] };

export const jsonAttachment = (name: string, value: unknown): Particulars["attachments"][number] => ({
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

/** Part of an audited write. The audit entry holds the digests of all that is stored. */
export async function appendRun(
  tx: Transaction,
  audit: Audit,
  actor: Actor,
  gateway: Pick<GatewayRef, "id" | "key">,
  given: NewRun,
): Promise<number> {
  requireDurableDatabase("Evidence");
  const fault = faultIn(given);
  if (fault) throw new Refusal("invalid", fault);
  const { client, build, version, way, path = client ? "client" : "gateway", note, links = [], supersedes } = given;
  if (supersedes) await requireCorrectable(tx, supersedes);

  const identity = client && (await identityOf(tx, client));
  const results = worstOfEach(given.results);
  // A time that ran ahead would outrank the next test.
  const testedAt = new Date(Math.min(given.testedAt ?? Date.now(), Date.now()));
  const files = (given.attachments ?? []).map(({ name, content }) => {
    const bytes = Buffer.from(content, "base64");
    return { name, bytes, sha256: sha256(bytes) };
  });
  const attachments = files.map(({ name, bytes, sha256 }) => ({ name, size: bytes.length, sha256 }));
  for (const { bytes, sha256 } of files)
    await tx.attachedFile.createMany({ data: { sha256, content: bytes }, skipDuplicates: true });

  const described = { build, version, path, way, note, links, testedAt };
  const { id } = await tx.evidenceRun.create({
    data: {
      ...described,
      gatewayKey: gateway.key,
      identityName: identity ? identity.name : null,
      identityCaller: identity ? identity.caller : null,
      recordedBy: actor.name,
      supersedesId: supersedes,
      results: { createMany: { data: results } },
      attachments: { createMany: { data: attachments } },
    },
  });
  audit(supersedes ? "evidence.correct" : "evidence.record", `evidence:${id}`, {
    gateway: gateway.id,
    client: identity ? identity.name : undefined,
    ...described,
    supersedes,
    outcomes: Object.fromEntries(results.map(({ scenario, outcome }) => [scenario, outcome])),
    attachments,
  });
  return id;
}

/** All of them or none. */
export async function recordRuns(actor: Actor, gatewayId: string, runs: NewRun[]): Promise<{ runs: Run[] }> {
  const gateway = await findGateway(gatewayId);
  const ids = await audited(actor, async (tx, audit) => {
    const made: number[] = [];
    for (const run of runs) made.push(await appendRun(tx, audit, actor, gateway, run));
    return made;
  });
  return { runs: await readRuns(ids) };
}

export async function recordReported(
  actor: Actor,
  gatewayId: string,
  run: Parsed<typeof recordRun>["body"],
): Promise<{ runs: Run[] }> {
  await requireScenarios(run.results.map(({ scenario }) => scenario));
  return recordRuns(actor, gatewayId, [{ ...run, way: "form" }]);
}
