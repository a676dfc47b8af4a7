import { Dictionary } from "@/lib/base/collections";
import type { Sighting } from "../sighting";
import type { Attribution } from "../vocabulary";
import type { Columns } from "./schemas";

/** A merged request. It has no attribution if it does not count, like a WAF record that joins nothing. */
export interface Folded {
  sighting: Sighting;
  attribution: Attribution | null;
}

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
  const { requestIds, times, coarse, traceIds, durations, senderAt, senders, factsAt, facts } = columns;
  return requestIds.map(
    (requestId, i) =>
      ({
        requestId,
        time: times[i],
        coarse: coarse[i],
        traceId: traceIds[i],
        durationMs: durations[i],
        sender: senders[senderAt[i] as number],
        facts: facts[factsAt[i] as number],
      }) as Sighting,
  );
}
