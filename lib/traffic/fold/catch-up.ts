import { discharge, type Owed, type OwedOfType, ofType, owe, readOwed } from "@/lib/base/outbox";
import { exclusively, inTransaction, LOCKS, type Sql } from "@/lib/base/sql";
import { SECOND } from "@/lib/base/time";
import { momentsOfClients } from "../blocks/read.sql";
import { insertSorted, unfoldedBlocks } from "../blocks/unfolded.sql";
import { NEGOTIATION_LASTS } from "../connections/connection";
import { probeMark } from "../probes";
import { frozenBefore } from "../retention/horizon.sql";
import { regroupFrozen } from "../retention/regroup";
import { REQUEST_DIMENSIONS } from "../rollups/dimensions";
import { sumAbove } from "../rollups/write";
import { Backlog, type Pace } from "./backlog";
import { judgeConnections } from "./judge-pass";

const PACE: Pace = { slice: 5000, batch: 15_000 };
/** How often the charts move during a long backlog. */
const SUM_EVERY = 2 * SECOND;

/** Turns what operators did into records and stale slices. */
async function translate(sql: Sql, gatewayKey: number, owed: Owed[]): Promise<Owed[]> {
  let caused: Owed[] = [];
  for (const probed of ofType(owed, "probed")) {
    await inTransaction(sql, async () => {
      await insertSorted(sql, gatewayKey, probed.event.requests.map(probeMark));
      caused = caused.concat(await owe(sql, gatewayKey, [{ type: "appended" }]));
      await discharge(sql, [probed]);
    });
  }
  for (const regrouped of ofType(owed, "clientsRegrouped")) {
    await inTransaction(sql, async () => {
      const moments = await momentsOfClients(sql, gatewayKey, regrouped.event.clientIds);
      const marks = await owe(
        sql,
        gatewayKey,
        moments.map((at) => ({ type: "refold" as const, at })),
      );
      caused = caused.concat(marks, await regroupFrozen(sql, gatewayKey, regrouped.event.clientIds));
      await discharge(sql, [regrouped]);
    });
  }
  return caused;
}

/** Brings the longer rollups up to date. Returns the judgements that a change in a client's history calls for. */
async function sumCounted(sql: Sql, gatewayKey: number, counted: OwedOfType<"counted">[]): Promise<Owed[]> {
  if (counted.length === 0) return [];
  return inTransaction(sql, async () => {
    const changed = await sumAbove(
      sql,
      gatewayKey,
      REQUEST_DIMENSIONS,
      counted.flatMap(({ event }) => event.slices),
    );
    await discharge(sql, counted);
    const events = [...changed].map(([clientId, at]) => ({
      type: "judge" as const,
      clientId,
      from: at - NEGOTIATION_LASTS,
    }));
    return owe(sql, gatewayKey, events);
  });
}

async function work(sql: Sql, gatewayKey: number, pace: Pace): Promise<void> {
  const due = await readOwed(sql, gatewayKey);
  const owed = due.concat(await translate(sql, gatewayKey, due));
  const horizon = await frozenBefore(sql, gatewayKey);
  const backlog = new Backlog(
    sql,
    gatewayKey,
    pace,
    await unfoldedBlocks(sql, gatewayKey),
    ofType(owed, "refold"),
    horizon,
  );
  const [counted, judgements] = [ofType(owed, "counted"), ofType(owed, "judge")];

  let summedAt = Date.now();
  async function sum(): Promise<void> {
    for (const judgement of ofType(await sumCounted(sql, gatewayKey, counted.splice(0)), "judge"))
      judgements.push(judgement);
    summedAt = Date.now();
  }
  for await (const caused of backlog.fold(ofType(owed, "barrier").length > 0)) {
    counted.push(...ofType(caused, "counted"));
    judgements.push(...ofType(caused, "judge"));
    if (Date.now() - summedAt > SUM_EVERY) await sum();
  }
  await sum();

  await judgeConnections(
    sql,
    gatewayKey,
    judgements.map(({ event }) => event),
    horizon,
  );
  await discharge(sql, [...judgements, ...ofType(owed, "appended"), ...ofType(owed, "barrier")]);
}

/**
 * Does all that a gateway was owed when it began, and what that causes. Each step commits with its events,
 * so a crash loses nothing. Returns false if another process is already at it.
 */
export function catchUp(gatewayKey: number, pace: Pace = PACE): Promise<boolean> {
  return exclusively(LOCKS.traffic, gatewayKey, (sql) => work(sql, gatewayKey, pace));
}
