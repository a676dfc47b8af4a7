import { Refusal } from "@/lib/base/errors";
import { prisma } from "@/lib/base/prisma";
import { claimKey } from "@/lib/clients/identity";
import { type Run, run } from "./schemas";
import { ORIGIN_OF, type Way } from "./vocabulary";

/** In the order of the ids. */
export async function readRuns(ids: number[]): Promise<Run[]> {
  const rows = await prisma().evidenceRun.findMany({
    where: { id: { in: ids } },
    include: {
      results: { orderBy: { scenario: "asc" } },
      attachments: { orderBy: { name: "asc" } },
      supersededBy: { select: { id: true } },
    },
  });
  const [identities, gateways] = await Promise.all([
    prisma().identity.findMany({
      where: { name: { in: rows.flatMap(({ identityName }) => identityName ?? []) } },
      include: { client: true },
    }),
    prisma().gateway.findMany({ where: { key: { in: rows.map(({ gatewayKey }) => gatewayKey) } } }),
  ]);
  const clients = new Map(identities.map((identity) => [claimKey(identity), identity.client]));
  const byId = new Map(rows.map((row) => [row.id, row]));
  return ids
    .flatMap((id) => byId.get(id) ?? [])
    .map(({ identityName: name, identityCaller: caller, ...row }) =>
      run.parse({
        ...row,
        gateway: gateways.find(({ key }) => key === row.gatewayKey)?.id,
        client: name === null ? null : clients.get(claimKey({ name, caller: caller ?? "" })),
        origin: ORIGIN_OF[row.way as Way],
        testedAt: row.testedAt.toISOString(),
        recordedAt: row.recordedAt.toISOString(),
        supersedes: row.supersedesId,
        supersededBy: row.supersededBy?.id ?? null,
      }),
    );
}

export async function readAttachment(runId: number, name: string): Promise<Uint8Array<ArrayBuffer>> {
  const found = await prisma().attachment.findUnique({
    where: { runId_name: { runId, name } },
    include: { file: true },
  });
  if (!found) throw new Refusal("notFound", `Run ${runId} has no such attachment.`);
  return found.file.content;
}
