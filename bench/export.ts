import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Entry, hashEntry } from "@/lib/audit/entry";
import { checkAudit, getSigningKey, listAudit } from "@/lib/audit/schemas";
import { chunks } from "@/lib/base/collections";
import { formatCount } from "@/lib/base/format";
import { openPool } from "@/lib/base/sql";
import { iso } from "@/lib/base/time";
import { declareClients, MAX_DECLARED_AT_ONCE } from "@/lib/clients/schemas";
import { getCell, getMatrix, importResults } from "@/lib/evidence/schemas";
import { registerGateway } from "@/lib/gateways/schemas";
import { FIRST_MODERN_VERSION } from "@/lib/protocol/versions";
import { Installation } from "@/scripts/installation";
import { beginTable, inSeconds, latency, report, seconds, watchMemory } from "./measure";

const GATEWAY = "bench-gateway";
const params = { gatewayId: GATEWAY };

/** Written straight to the table, since one transaction each would take minutes. All are the gateway's own. */
async function appendEntries(erawatch: Installation, count: number): Promise<void> {
  const { entries: first, head } = await erawatch.api(checkAudit, {});
  let previousHash = head;
  const entries = Array.from({ length: count }, (_, i): Entry => {
    const entry = {
      ...{
        sequence: first + i + 1,
        previousHash,
        at: iso(Date.now()),
        actorId: crypto.randomUUID(),
        actorName: "Bench",
      },
      ...{ action: "gateway.configure", subject: `gateway:${GATEWAY}` },
      detail: JSON.stringify({ before: { quietHours: i }, after: { quietHours: i + 1 }, ticket: crypto.randomUUID() }),
    };
    previousHash = hashEntry(entry);
    return { ...entry, hash: previousHash };
  });
  const database = openPool(erawatch.databaseUrl);
  for (const batch of chunks(entries, 10_000)) {
    await database.query(
      `INSERT INTO audit_entry (sequence, at, actor_id, actor_name, action, subject, detail, previous_hash, hash)
       SELECT * FROM json_to_recordset($1) entry(sequence int, at timestamptz, "actorId" text, "actorName" text,
         action text, subject text, detail text, "previousHash" text, hash text)`,
      [JSON.stringify(batch)],
    );
  }
  await database.query("ANALYZE audit_entry").finally(() => database.end());
}

async function benchBundle(erawatch: Installation, entries: string): Promise<void> {
  const [bundle, key] = [join(erawatch.folder, "bundle.zip"), join(erawatch.folder, "key.pem")];
  async function run(...words: string[]): Promise<void> {
    const { status, stdout, stderr } = await erawatch.run(words);
    if (status !== 0) throw new Error(stdout + stderr);
  }
  writeFileSync(key, await (await erawatch.api(getSigningKey, {})).text());
  const peak = watchMemory([erawatch.server?.pid]);
  const time = await seconds(() => run("export", "--output", bundle));
  report(
    `erawatch export, ${entries}`,
    `${inSeconds(time)}; ${(statSync(bundle).size / 1e6).toFixed(1)} MB; server ${peak()}`,
    "",
  );
  report(`erawatch verify, ${entries}`, inSeconds(await seconds(() => run("verify", bundle, "--key", key))), "");
}

async function benchEvidence(erawatch: Installation, builds: number): Promise<void> {
  const scenarios = ["discovery", "tool-listing", "tool-call", "version-header", "input-required"];
  const lines = Array.from({ length: builds }, (_, i) =>
    scenarios.map((scenario) => `agent-${i >> 1},1.${i % 2}.0,${scenario},passed`).join("\n"),
  );
  const version = FIRST_MODERN_VERSION;
  const time = await seconds(async () => {
    for (const batch of chunks(lines, 1000)) {
      const text = ["client,build,scenario,outcome", ...batch].join("\n");
      await erawatch.api(importResults, { params, body: { version, files: [{ path: "results.csv", text }] } });
    }
  });
  report(`Import of ${formatCount(builds)} runs from CSV`, inSeconds(time), "");
  await latency(
    `Matrix of ${formatCount(builds)} tested builds`,
    () => erawatch.api(getMatrix, { params, query: {} }),
    10,
  );
  await latency("One cell", () => erawatch.api(getCell, { params, query: { client: 1, build: "1.0.0", version } }), 10);
}

async function benchDeclarations(erawatch: Installation): Promise<void> {
  const clients = Array.from({ length: MAX_DECLARED_AT_ONCE }, (_, i) => ({
    name: `job-${i}`,
    owner: `team-${i % 50}`,
  }));
  const time = await seconds(() => erawatch.api(declareClients, { body: { clients } }));
  report(`Declaring ${formatCount(clients.length)} clients`, inSeconds(time), "");
}

export async function benchExport(entries: number): Promise<void> {
  await using erawatch = new Installation();
  await erawatch.start();
  beginTable("Audit and evidence", "Call or command", "Median, or one run", "95th percentile");
  await erawatch.api(registerGateway, { body: { id: GATEWAY } });
  await appendEntries(erawatch, entries);
  await benchBundle(erawatch, `${formatCount(entries)} audit entries`);
  await latency(
    "Audit screen, searching all details",
    () => erawatch.api(listAudit, { query: { search: "nothing" } }),
    5,
  );
  await latency("Chain check", () => erawatch.api(checkAudit, {}), 3);
  await appendEntries(erawatch, 4 * entries);
  await benchBundle(erawatch, `${formatCount(5 * entries)} audit entries`);
  await benchEvidence(erawatch, 2000);
  await benchDeclarations(erawatch);
}
