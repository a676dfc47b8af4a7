import { unique } from "@/lib/base/collections";
import { discharge, type OutboxEvent, type Owed, readOwed } from "@/lib/base/outbox";
import { exclusively, inTransaction, LOCKS, type Sql } from "@/lib/base/sql";
import { HOUR, type Range, within } from "@/lib/base/time";
import { hoursReachedBy, markHours } from "../append";
import { hoursOfClients, insertSightings, sizesByHour } from "../blocks/blocks.sql";
import { connectionIdsOfClient } from "../connections/segments.sql";
import { probeMark } from "../probes";
import { EARLIEST_TIME, LATEST_TIME } from "../sighting";
import { foldWindow } from "./fold-window";
import { judgeConnections } from "./judge-pass";

/** Hours are folded together while they hold no more sightings than this, which bounds memory. */
const WINDOW_SIGHTINGS = 15_000;
const WINDOW_HOURS = 200;

type OfType<Type extends OutboxEvent["type"]> = Owed<Extract<OutboxEvent, { type: Type }>>;

const ofType = <Type extends OutboxEvent["type"]>(owed: Owed[], type: Type): OfType<Type>[] =>
  owed.filter((item): item is OfType<Type> => item.event.type === type);

/** From the first changed hour to the last one that still fits. */
async function nextWindow(sql: Sql, gatewayKey: number, changedHours: number[], budget: number): Promise<Range> {
  const [from = 0, ...later] = unique(changedHours).sort((a, b) => a - b);
  const sizes = await sizesByHour(sql, gatewayKey, from, WINDOW_HOURS + 1);
  let total = 0;
  const tooFar = sizes.find(({ size }, i) => {
    total += size;
    return total > budget || i === WINDOW_HOURS;
  });
  return { from, to: (later.findLast((hour) => !tooFar || hour < tooFar.hour) ?? from) + HOUR };
}

async function work(sql: Sql, gatewayKey: number, budget: number): Promise<void> {
  const owed = await readOwed(sql, gatewayKey);
  let marks = ofType(owed, "hourChanged");
  const judgements = ofType(owed, "judge");

  for (const probed of ofType(owed, "probed")) {
    await inTransaction(sql, async () => {
      const sightings = probed.event.requests.map(probeMark);
      await insertSightings(sql, gatewayKey, sightings);
      marks = marks.concat(await markHours(sql, gatewayKey, hoursReachedBy(sightings)));
      await discharge(sql, [probed]);
    });
  }

  for (const regrouped of ofType(owed, "clientsRegrouped")) {
    await inTransaction(sql, async () => {
      marks = marks.concat(
        await markHours(sql, gatewayKey, await hoursOfClients(sql, gatewayKey, regrouped.event.clientIds)),
      );
      await discharge(sql, [regrouped]);
    });
  }

  while (marks.length > 0) {
    const window = await nextWindow(
      sql,
      gatewayKey,
      marks.map(({ event }) => event.hour),
      budget,
    );
    const caused = await foldWindow(
      sql,
      gatewayKey,
      window,
      marks.filter(({ event }) => within(event.hour, window)),
    );
    marks = marks.filter(({ event }) => !within(event.hour, window)).concat(ofType(caused, "hourChanged"));
    judgements.push(...ofType(caused, "judge"));
  }

  if (judgements.length > 0) {
    let ids = judgements.flatMap(({ event }) => event.connectionIds ?? []);
    for (const clientId of unique(judgements.flatMap(({ event }) => event.clientId ?? []))) {
      ids = ids.concat(
        await connectionIdsOfClient(sql, gatewayKey, clientId, { from: EARLIEST_TIME, to: LATEST_TIME }),
      );
    }
    const [from] = judgements.flatMap(({ event }) => event.from ?? []).sort((a, b) => a - b);
    await judgeConnections(sql, gatewayKey, from, unique(ids));
  }
  await discharge(sql, [...judgements, ...ofType(owed, "barrier")]);
}

/**
 * Does all that a gateway was owed when it began, and what that causes. Each step commits with its events,
 * so a crash loses nothing. Returns false if another process is already at it.
 */
export function catchUp(gatewayKey: number, windowSightings: number = WINDOW_SIGHTINGS): Promise<boolean> {
  return exclusively(LOCKS.traffic, gatewayKey, (sql) => work(sql, gatewayKey, windowSightings));
}
