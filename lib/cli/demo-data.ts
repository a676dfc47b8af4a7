import { invite, join } from "@/lib/access/invitations";
import { DEMO_USERS } from "@/lib/access/schemas";
import { SYSTEM } from "@/lib/audit/chain";
import { DAY } from "@/lib/base/time";
import { edit } from "@/lib/clients/edit";
import { clientsMatching } from "@/lib/clients/read.sql";
import { configure, connect } from "@/lib/gateways/connect";
import { register } from "@/lib/gateways/register";
import { emptyReceipt } from "@/lib/ingest/receipt";
import { usualLogGroup } from "@/lib/ingest/schemas";
import { startPolling } from "@/lib/ingest/sources/log-sources";
import { finish, start } from "@/lib/ingest/uploads";
import { FIRST_MODERN_VERSION } from "@/lib/protocol/versions";
import { history, LEGACY_VERSIONS } from "@/lib/simulator/history";
import { PERSONAS } from "@/lib/simulator/personas";
import { AWS_SOURCES, REGION } from "@/lib/simulator/records";
import { seenThrough } from "@/lib/simulator/sightings";
import type { Simulator } from "@/lib/simulator/simulator";
import { appendSightings } from "@/lib/traffic/append";

const HISTORY_STARTS = Date.now() - 40 * DAY;

/** One is halfway through its migration, and the other has yet to begin. */
const GATEWAYS = [
  { id: "storefront-k3v9x2m7qa", modernSince: Date.now() - 24 * DAY, without: "payroll-export", requests: 30_000 },
  { id: "backoffice-p8d4w6n1zc", without: "editor-plugin", requests: 12_000 },
];

const TEAMS: Record<string, string[]> = {
  payments: ["checkout-agent", "pricing-agent", "payroll-export"],
  support: ["helpdesk-bot", "returns-assistant"],
  data: ["analytics-bridge", "catalog-crawler", "mcp"],
  logistics: ["warehouse-kiosk", "supplier-sync"],
};

/** Returns their MCP addresses. */
export const simulateGateways = (simulator: Simulator): string[] =>
  GATEWAYS.map(({ id, modernSince }) =>
    simulator.addGateway(
      id,
      modernSince ? [...LEGACY_VERSIONS, FIRST_MODERN_VERSION] : LEGACY_VERSIONS,
      modernSince ?? HISTORY_STARTS,
    ),
  );

async function addGateway(
  { id, modernSince, without, requests }: (typeof GATEWAYS)[number],
  seed: number,
): Promise<void> {
  const [from, to] = [HISTORY_STARTS, Date.now()];
  const { key } = await register(SYSTEM, {
    id,
    driver: "manual",
    history: modernSince ? [{ since: from, supportedVersions: LEGACY_VERSIONS }] : [],
  });
  await connect(SYSTEM, id, { region: REGION, roleArn: null, writeRoleArn: null });
  await configure(SYSTEM, id, { writesAllowed: true, retireBy: to + 60 * DAY });

  const personas = PERSONAS.filter(({ name }) => name !== without);
  const sightings = Array.from(history({ gateway: id, from, to, requests, modernSince, personas, seed }), (call) =>
    seenThrough(AWS_SOURCES, call),
  );
  const upload = await start(SYSTEM, "Demo data: made-up history");
  await appendSightings(key, sightings);
  const count = { records: sightings.length, accepted: sightings.length };
  await finish(SYSTEM, upload.id, { receipt: { ...emptyReceipt(), ...count, gateways: [id] } }, { wait: true });
  for (const kind of AWS_SOURCES)
    await startPolling(SYSTEM, id, { kind, logGroup: usualLogGroup(kind, id), backfillDays: 0 });
}

/** Fills an empty database. */
export async function seedDemo(password: string): Promise<void> {
  for (const { role, ...person } of DEMO_USERS) {
    await join({ ...person, password, secret: (await invite(SYSTEM, role)).path.replace(/.*#/, "") });
  }
  for (const [i, gateway] of GATEWAYS.entries()) await addGateway(gateway, i + 1);
  for (const { id, name } of await clientsMatching()) {
    const team = Object.keys(TEAMS).find((each) => TEAMS[each]?.includes(name));
    if (team) await edit(SYSTEM, id, { owner: `${team}@example.com`, labels: { team } });
  }
}
