// Saves a small database and bundle as this version writes them, with the answers that every later version must give.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { acceptInvitation, createInvitation } from "@/lib/access/schemas";
import { getSigningKey, listAudit } from "@/lib/audit/schemas";
import { pathOf } from "@/lib/base/api-client";
import type { Contract } from "@/lib/base/contract";
import { DAY, floorTo, iso } from "@/lib/base/time";
import { applyChange, approveChange, getChange, getReview, listRevisions, proposeChange } from "@/lib/changes/schemas";
import { declareClients, listDeclarations, searchClients, updateClient } from "@/lib/clients/schemas";
import { getAttachment, getCell, getEvidenceSettings, recordRun, updateEvidenceSettings } from "@/lib/evidence/schemas";
import { exportGateway } from "@/lib/exports/schemas";
import { registerGateway } from "@/lib/gateways/schemas";
import { FIRST_MODERN_VERSION as MODERN } from "@/lib/protocol/versions";
import { history, LEGACY_VERSIONS } from "@/lib/simulator/history";
import { AWS_SOURCES, RECORDS } from "@/lib/simulator/records";
import { getSeries, getSummary, listConnections, listRequests } from "@/lib/traffic/schemas";
import { Installation } from "./installation";

const folder = join("e2e", "saved-formats", process.argv[2] ?? "");
if (!/^\d+$/.test(process.argv[2] ?? "")) throw new Error("Usage: npm run save-format -- NUMBER");
mkdirSync(folder);

const gatewayId = "saved-gateway";
const params = { gatewayId };
const [from, to] = [floorTo(Date.now(), DAY) - 10 * DAY, floorTo(Date.now(), DAY)];
const range = { from: iso(from), to: iso(to) };

async function fill(erawatch: Installation): Promise<void> {
  const { api } = erawatch;
  const secret = (await api(createInvitation, { body: { role: "admin" } })).path.replace(/.*#/, "");
  const admin = { name: "Admin", email: "admin@example.com", password: "a long enough password" };
  await api(acceptInvitation, { body: { secret, ...admin } });
  const supportedVersions = [...LEGACY_VERSIONS, MODERN];
  await api(registerGateway, { body: { id: gatewayId, history: [{ since: range.from, supportedVersions }] } });
  const calls = [...history({ gateway: gatewayId, from, to, requests: 400, modernSince: from })];
  const records = AWS_SOURCES.flatMap((source) => calls.flatMap(RECORDS[source]));
  await erawatch.run(["ingest"], records.map((record) => JSON.stringify(record)).join("\n"));
  await api(updateClient, { params: { clientId: 1 }, body: { owner: "team@example.com", labels: { team: "data" } } });
  await api(declareClients, { body: { clients: [{ name: "year-end", cadence: "yearly" }] } });

  const results = [{ scenario: "tool-call", outcome: "passed" as const }];
  const attachments = [{ name: "log.txt", content: btoa("It worked.") }];
  await api(recordRun, { params, body: { client: 1, build: "1.0.0", version: MODERN, results, attachments } });
  await api(updateEvidenceSettings, { params, body: { requiredOfClients: ["streaming"] } });

  const body = { supportedVersions: supportedVersions.slice(1), reason: "Retire the oldest" };
  const change = { changeId: (await api(proposeChange, { params, body })).id };
  const { digest } = await api(getReview, { params: change });
  await api(approveChange, {
    params: change,
    body: { digest, comment: "Alone", override: true, acknowledgeRemoval: true },
  });
  await api(applyChange, { params: change, body: {} });
  while ((await api(getChange, { params: change })).state !== "handedOver") await sleep(200);
}

/** None of these answers depends on the day on which it is asked for. */
const QUESTIONS: [Contract, Parameters<typeof pathOf>[1], field?: string][] = [
  [getSummary, { params, query: range }],
  [getSeries, { params, query: range }],
  [listRequests, { params, query: { ...range, limit: 1000 } }, "requests"],
  [listConnections, { params: { ...params, clientId: 1 }, query: range }],
  [searchClients, {}],
  [listDeclarations, {}],
  [listRevisions, { params }],
  [getChange, { params: { changeId: 1 } }],
  [getCell, { params, query: { client: 1, build: "1.0.0", version: MODERN } }, "runs"],
  [getEvidenceSettings, { params }],
  [getAttachment, { params: { runId: 1 }, query: { name: "log.txt" } }],
  [getSigningKey, {}],
  [listAudit, { query: { action: "change" } }],
];

await using erawatch = new Installation();
await erawatch.start();
await fill(erawatch);
const bundle = await erawatch.api(exportGateway, { params, query: {} });
writeFileSync(join(folder, "bundle.zip"), Buffer.from(await bundle.arrayBuffer()));
writeFileSync(join(folder, "public-key.pem"), await (await erawatch.api(getSigningKey, {})).text());

const answers: Record<string, unknown> = {};
for (const [declared, input, field] of QUESTIONS) {
  const path = pathOf(declared, input);
  const reply = await fetch(erawatch.url + path, { headers: { authorization: `Bearer ${erawatch.token}` } });
  const answer = typeof declared.response === "string" ? await reply.text() : await reply.json();
  answers[path] = field ? { [field]: answer[field] } : answer;
}
writeFileSync(join(folder, "answers.json.gz"), gzipSync(JSON.stringify(answers)));
const dump = execFileSync("pg_dump", ["--inserts", "--no-owner", erawatch.databaseUrl], { maxBuffer: 2 ** 28 });
// Lines that start with a backslash are for psql.
writeFileSync(join(folder, "database.sql.gz"), gzipSync(dump.toString().replace(/^\\(un)?restrict .*$/gm, "")));
console.log(`Saved ${folder}`);
