import { itemAt } from "@/lib/base/collections";
import { closePool } from "@/lib/base/sql";
import { iso } from "@/lib/base/time";
import { findGateway } from "@/lib/gateways/find";
import { registerGateway } from "@/lib/gateways/schemas";
import { Batcher } from "@/lib/ingest/batcher";
import { opensConnection } from "@/lib/protocol/methods";
import { FIRST_MODERN_VERSION } from "@/lib/protocol/versions";
import { LEGACY_VERSIONS } from "@/lib/simulator/history";
import { PERSONAS, type Persona, smallPersonas } from "@/lib/simulator/personas";
import type { Call } from "@/lib/simulator/records";
import { seenThrough } from "@/lib/simulator/sightings";
import { appendSightings, settle } from "@/lib/traffic/append";
import type { Sender, Sighting } from "@/lib/traffic/sighting";
import { Installation } from "@/scripts/installation";

export const fleetOf = (clients: number): Persona[] => [...PERSONAS, ...smallPersonas(clients - PERSONAS.length)];
export const FLEET: Persona[] = fleetOf(200);

export interface Server {
  erawatch: Installation;
  setupLink: string;
}

/** A fresh server, whose database this process may use too. */
export async function withServer(work: (server: Server) => Promise<void>): Promise<void> {
  await using erawatch = new Installation();
  try {
    const { setupLink = "" } = await erawatch.start();
    process.env.DATABASE_URL = erawatch.databaseUrl;
    await work({ erawatch, setupLink });
  } finally {
    await closePool();
  }
}

export async function addGateway({ api }: Installation, id: string, from: number, modernSince: number): Promise<void> {
  const history = [
    { since: iso(from), supportedVersions: LEGACY_VERSIONS },
    { since: iso(modernSince), supportedVersions: [...LEGACY_VERSIONS, FIRST_MODERN_VERSION] },
  ];
  await api(registerGateway, { body: { id, history } });
}

/** Reads each kind of call once, since making the data would otherwise take longer than folding it. */
function sightingsOf(connection: Call[], known: Map<string, Sighting>): Sighting[] {
  const read = (call: Call): Sighting => seenThrough(["cloudtrail", "waf"], call);
  const first = read(itemAt(connection, 0));
  const { caller, issuer, token, userAgent } = first.sender;
  const speaker = [userAgent, first.sender.name, first.sender.build].join();
  const senders = new Map<string | undefined, Sender>();
  return connection.map((call, i) => {
    const { requestId, time, traceId, latency, message, headers, answer } = call;
    const kind = [
      speaker,
      message.method,
      message.params?.name,
      headers["mcp-protocol-version"],
      answer?.error?.code,
    ].join();
    const isPlain = i > 0 && !opensConnection(message.method);
    const { facts, sender: like } = isPlain
      ? known.getOrInsertComputed(kind, () => read(call))
      : i === 0
        ? first
        : read(call);
    const sender = senders.getOrInsertComputed(like.name, () => ({ ...like, caller, issuer, token }));
    return { requestId, time, coarse: false, traceId, durationMs: latency, sender, facts };
  });
}

/** Stores calls as CloudTrail and WAF show them, without the detour through text, and waits for the server to fold them. */
export async function store(gateway: string, calls: Iterable<Call>): Promise<void> {
  const { key } = await findGateway(gateway);
  const batcher = new Batcher((_, sightings) => appendSightings(key, sightings));
  const known = new Map<string, Sighting>();
  for (const connection of connectionsIn(calls)) await batcher.keep(gateway, sightingsOf(connection, known));
  await batcher.flush();
  await settle([key]);
}

/** Parts a history, whose connections come one after another, each with a token of its own or none. */
export function* connectionsIn(calls: Iterable<Call>): Generator<Call[]> {
  let connection: Call[] = [];
  for (const call of calls) {
    if (connection.length > 0 && (!call.identity || call.identity !== connection[0]?.identity)) {
      yield connection;
      connection = [];
    }
    connection.push(call);
  }
  if (connection.length > 0) yield connection;
}
