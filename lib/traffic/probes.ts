import { announce } from "@/lib/base/outbox";
import type { Transaction } from "@/lib/base/prisma";
import { PROBE_NAME } from "./probe-name";
import type { Sighting } from "./sighting";

const PROBE_AGENT = new RegExp(`^${PROBE_NAME}(?:[/ ]|$)`);

/** Never by token or connection, which a probe may share with a real client. */
export const isProbe = ({ facts, sender: { name, userAgent } }: Sighting): boolean =>
  facts.probe === true || name === PROBE_NAME || (userAgent !== undefined && PROBE_AGENT.test(userAgent));

/** One more record of the request, so it holds whether the others come before it or after. */
export const probeMark = ({ id, at }: { id: string; at: number }): Sighting => ({
  requestId: id,
  time: at,
  coarse: false,
  traceId: null,
  durationMs: null,
  sender: {},
  facts: { sources: 0, probe: true },
});

/** Keeps requests that Erawatch itself sent out of every figure. Part of an audited write. */
export async function disregardRequests(
  tx: Transaction,
  gatewayKey: number,
  requests: { id: string; at: number }[],
): Promise<void> {
  if (requests.length === 0) return;
  await announce(
    tx,
    { type: "probed", requests: requests.map(({ id, at }) => ({ id, at: Math.round(at) })) },
    gatewayKey,
  );
}
