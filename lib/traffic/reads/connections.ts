import type { Parsed, Reply } from "@/lib/base/contract";
import { plural } from "@/lib/base/format";
import { pool } from "@/lib/base/sql";
import { iso } from "@/lib/base/time";
import { DISCOVER, opensConnection } from "@/lib/protocol/methods";
import { negotiatedBy, type Step } from "../connections/connection";
import { findingsOfConnections, latestFindings } from "../connections/findings.sql";
import { connectionIdsOfClient } from "../connections/hours.sql";
import { connectionsById, type WholeConnection } from "../connections/segments.sql";
import type { ConnectionRow, listConnections } from "../schemas";
import { scopeOf } from "./scope";

type Story = ConnectionRow["story"];

const beat = (text: string, failed: boolean = false): Story[number] => ({ text, failed });

function tellStep({ method = "request", version, answered, status, code, refused }: Step): Story {
  const asked = beat([method === DISCOVER ? "discover" : method, version].filter(Boolean).join(" "));
  if (refused) return [asked, beat([status, code].filter((part) => part !== undefined).join(" ") || "refused", true)];
  return answered !== undefined && answered !== version ? [asked, beat(`offered ${answered}`)] : [asked];
}

/** For instance: discover 2026-07-28, 400 -32020, initialize 2025-11-25, 14 calls. */
export function tell({ connection, activity }: WholeConnection): Story {
  const { calls, headerless, ending, followUps } = activity;
  const story = connection.steps.filter(({ method, refused }) => refused || opensConnection(method)).flatMap(tellStep);
  if (connection.implicit && story.length === 0) story.push(beat("no negotiation seen"));
  if (calls > 0) story.push(beat(`${plural(calls, "call")}${headerless ? ", without the version header" : ""}`));
  if (ending === undefined || ending === "open") return story;
  const toldAlready =
    opensConnection(ending.step?.method) || (connection.implicit && connection.steps.length > 0 && followUps === 1);
  if (ending.step && !toldAlready) story.push(...tellStep({ ...ending.step, refused: true }));
  else if (followUps === 0) story.push(beat("silence", true));
  return story;
}

export async function connectionsOfClient(
  gatewayId: string,
  clientId: number,
  { finding, limit, ...given }: Parsed<typeof listConnections>["query"],
): Promise<Reply<typeof listConnections>> {
  const { gatewayKey, range } = await scopeOf(gatewayId, given);
  const ids = finding
    ? (await latestFindings(pool(), gatewayKey, { ...range, clientId, kind: finding, limit })).map(
        ({ connectionId }) => connectionId,
      )
    : await connectionIdsOfClient(pool(), gatewayKey, clientId, range, limit);
  const [wholes, found] = await Promise.all([
    connectionsById(pool(), gatewayKey, ids),
    findingsOfConnections(pool(), gatewayKey, ids),
  ]);
  const findings = Map.groupBy(found, ({ connectionId }) => connectionId);

  const connections = wholes.reverse().map((whole) => {
    const { connection, activity } = whole;
    return {
      id: connection.id,
      openedAt: iso(connection.openedAt),
      lastAt: iso(activity.lastAt),
      caller: connection.caller ?? null,
      build: connection.build ?? null,
      asked: connection.asked ?? null,
      negotiated: negotiatedBy(connection, activity) ?? null,
      findings: findings.get(connection.id)?.map(({ kind }) => kind) ?? [],
      story: tell(whole),
    };
  });
  return { connections };
}
