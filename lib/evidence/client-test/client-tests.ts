import { type Actor, audited } from "@/lib/audit/chain";
import { pathOf } from "@/lib/base/api-client";
import { itemAt, unique } from "@/lib/base/collections";
import type { Parsed } from "@/lib/base/contract";
import { randomSecret } from "@/lib/base/digest";
import { Refusal } from "@/lib/base/errors";
import { prisma, type Transaction } from "@/lib/base/prisma";
import { requireDurableDatabase } from "@/lib/base/settings";
import { MINUTE } from "@/lib/base/time";
import { identitiesOf } from "@/lib/clients/named";
import { findGateway } from "@/lib/gateways/find";
import type { ClientTest as Row } from "@/lib/generated/prisma/client";
import { THROWAWAY_NAME } from "@/lib/protocol/client-names";
import { DEPRECATED_FEATURES, EXTENSION_PREFIX } from "@/lib/protocol/features";
import { DISCOVER } from "@/lib/protocol/methods";
import { isNewer } from "@/lib/protocol/versions";
import { grade } from "../grade";
import { appendRuns, jsonAttachment, type NewRun } from "../record";
import { readRuns } from "../runs";
import type { Graded } from "../schemas";
import { statusOf, worstOfEach } from "../status";
import type { TestTurn } from "./endpoint";
import { type ClientTest, callClientTest, type finishClientTest, type openClientTest } from "./schemas";

/** A legacy request names no client, so it is the one's that spoke last. */
function turnsOf(row: Row): TestTurn[] {
  let speaker: Pick<TestTurn, "name" | "build"> = {};
  return (row.turns as unknown as TestTurn[]).map((turn) => {
    if (turn.name) speaker = { name: turn.name, build: turn.build };
    return { ...turn, ...speaker };
  });
}

const byClient = (turns: TestTurn[]): TestTurn[][] => [
  ...Map.groupBy(
    turns.filter(({ name }) => name !== THROWAWAY_NAME),
    ({ name, build }) => `${name}\n${build}`,
  ).values(),
];

function summaryOf(turns: TestTurn[], grades: Graded[]): string {
  const agreed = grades.find(({ results }) =>
    results.some((each) => each.scenario === "discovery" && each.outcome === "passed"),
  );
  const { method, version, asked = version } = itemAt(turns, 0);
  if (!agreed) return `Asked for ${asked}, and has not connected.`;
  if (isNewer(asked, agreed.version))
    return `Asked for ${asked}, and ${method === DISCOVER ? "fell back to" : "took the offer of"} ${agreed.version}.`;
  return `Negotiated ${agreed.version}${isNewer(agreed.version, asked) ? `, having asked for ${asked}` : ""}.`;
}

async function findTest(tx: Transaction, id: number): Promise<Row> {
  const row = await tx.clientTest.findUnique({ where: { id } });
  if (!row) throw new Refusal("notFound", `There is no client test ${id}.`);
  return row;
}

export async function readClientTest(actor: Actor, id: number): Promise<ClientTest> {
  const row = await findTest(prisma(), id);
  const { secret, supportedVersions, expiresAt } = row;
  const state = secret === null ? "finished" : expiresAt > new Date() ? "open" : "expired";
  const turns = turnsOf(row);
  const runs = await readRuns(row.runIds);
  const clients = byClient(turns).map((own) => {
    const { name = null, build = null } = itemAt(own, 0);
    const features = unique(own.flatMap((turn) => turn.features ?? []));
    const grades = grade(own, supportedVersions, state !== "open");
    return {
      name,
      build,
      summary: summaryOf(own, grades),
      extensions: features.flatMap((each) =>
        each.startsWith(EXTENSION_PREFIX) ? each.slice(EXTENSION_PREFIX.length) : [],
      ),
      deprecated: Object.entries(DEPRECATED_FEATURES).flatMap(([key, { title }]) =>
        features.includes(key) ? title : [],
      ),
      grades: grades.map((graded) => ({ ...graded, status: statusOf(graded.results, "client", graded.version) })),
    };
  });
  return {
    id,
    state,
    path: state === "open" && row.openedById === actor.id ? pathOf(callClientTest, { params: { secret } }) : null,
    supportedVersions,
    expiresAt: expiresAt.toISOString(),
    requests: turns.map(({ time, name, method, tool, version, header, metaVersion, status, code }) => ({
      time,
      method,
      tool,
      version,
      status,
      code,
      client: name ?? null,
      header: header || null,
      metaVersion: metaVersion ?? null,
    })),
    clients,
    runs,
  };
}

export async function openTest(
  actor: Actor,
  gatewayId: string,
  { supportedVersions, client, minutes }: Parsed<typeof openClientTest>["body"],
): Promise<ClientTest> {
  requireDurableDatabase("Evidence");
  const { key: gatewayKey } = await findGateway(gatewayId);
  const expiresAt = new Date(Date.now() + minutes * MINUTE);
  const id = await audited(actor, async (tx, audit) => {
    const [{ clientId = null } = {}] = await identitiesOf(tx, client ? [client] : []);
    const data = { gatewayKey, clientId, supportedVersions, expiresAt, openedById: actor.id, turns: [], runIds: [] };
    const { id } = await tx.clientTest.create({ data: { ...data, secret: randomSecret() } });
    audit("gateway.openClientTest", `gateway:${gatewayId}`, { test: id, supportedVersions, expiresAt });
    return id;
  });
  return readClientTest(actor, id);
}

/** The server cannot see whether the client understood its answers; a client that crashed has not. */
const spoilt = ({ version, results }: Graded, failure: string | undefined): Graded => ({
  version,
  results:
    failure && results.some(({ outcome }) => outcome === "passed")
      ? worstOfEach([...results, { scenario: "tool-call", outcome: "failed", detail: failure }])
      : results,
});

type Outcome = Parsed<typeof finishClientTest>["body"];

/** Of one client's turns. Without a name and a build they are nobody's evidence. */
function runsOf({ clientId, supportedVersions }: Row, turns: TestTurn[], { note, failure }: Outcome): NewRun[] {
  const { name, build, time } = itemAt(turns, turns.length - 1);
  if (!name || !build) return [];
  const run = {
    way: "clientTest" as const,
    client: clientId ?? { name },
    build,
    testedAt: Date.parse(time),
    note: [note, `${name} ${build} against ${supportedVersions.join(", ")}.`].filter(Boolean).join("\n"),
    attachments: [jsonAttachment("requests.json", turns)],
  };
  return grade(turns, supportedVersions, true).map((graded) => ({ ...run, ...spoilt(graded, failure) }));
}

export async function finishTest(actor: Actor, id: number, outcome: Outcome): Promise<ClientTest> {
  const gateway = await findGateway((await findTest(prisma(), id)).gatewayKey);
  await audited(actor, async (tx, audit) => {
    if ((await findTest(tx, id)).secret === null) throw new Refusal("conflict", `Client test ${id} is finished.`);
    const row = await tx.clientTest.update({ where: { id }, data: { secret: null } });
    const runs = byClient(turnsOf(row)).flatMap((turns) => runsOf(row, turns, outcome));
    const runIds = await appendRuns(tx, audit, actor, gateway, runs);
    await tx.clientTest.update({ where: { id }, data: { runIds } });
    audit("gateway.finishClientTest", `gateway:${gateway.id}`, { test: id, runs: runIds });
  });
  return readClientTest(actor, id);
}
