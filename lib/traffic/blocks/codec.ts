import { z } from "zod";
import { Dictionary, itemAt } from "@/lib/base/collections";
import {
  EARLIEST_TIME,
  factsSchema,
  LATEST_TIME,
  MAX_ID_LENGTH,
  type Sighting,
  senderSchema,
  storedText,
} from "../sighting";

export const TRACE_ID = /^[0-9a-f]{32}$/;

/** Sightings as columns: how they cross threads, the network and the database. */
export const columnsSchema = z
  .object({
    requestIds: z.array(storedText(MAX_ID_LENGTH).min(1)),
    times: z.array(z.int().min(EARLIEST_TIME).max(LATEST_TIME)),
    coarse: z.array(z.boolean()),
    traceIds: z.array(z.string().regex(TRACE_ID).nullable()),
    durations: z.array(z.int32().nonnegative().nullable()),
    senderAt: z.array(z.int().nonnegative()),
    senders: z.array(senderSchema),
    factsAt: z.array(z.int().nonnegative()),
    facts: z.array(factsSchema),
  })
  .refine(
    ({ requestIds, times, coarse, traceIds, durations, senderAt, senders, factsAt, facts }) =>
      [times, coarse, traceIds, durations, senderAt, factsAt].every(({ length }) => length === requestIds.length) &&
      senderAt.every((at) => at < senders.length) &&
      factsAt.every((at) => at < facts.length),
    "needs columns of one length whose positions point into their lists",
  );
export type Columns = z.infer<typeof columnsSchema>;

export function toColumns(sightings: readonly Sighting[]): Columns {
  const senders = new Dictionary<Sighting["sender"]>();
  const facts = new Dictionary<Sighting["facts"]>();
  return {
    requestIds: sightings.map(({ requestId }) => requestId),
    times: sightings.map(({ time }) => time),
    coarse: sightings.map(({ coarse }) => coarse),
    traceIds: sightings.map(({ traceId }) => traceId),
    durations: sightings.map(({ durationMs }) => durationMs),
    senderAt: sightings.map(({ sender }) => senders.indexOf(sender)),
    senders: senders.values,
    factsAt: sightings.map((sighting) => facts.indexOf(sighting.facts)),
    facts: facts.values,
  };
}

export function fromColumns(columns: Columns): Sighting[] {
  return columns.requestIds.map((requestId, i) => ({
    requestId,
    time: itemAt(columns.times, i),
    coarse: itemAt(columns.coarse, i),
    traceId: itemAt(columns.traceIds, i),
    durationMs: itemAt(columns.durations, i),
    sender: itemAt(columns.senders, itemAt(columns.senderAt, i)),
    facts: itemAt(columns.facts, itemAt(columns.factsAt, i)),
  }));
}
