import { formatOf } from "@/lib/ingest/formats";
import { sightingOf } from "@/lib/ingest/formats/format";
import { mergeSightings, type Sighting } from "@/lib/traffic/sighting";
import { type AwsSource, type Call, RECORDS } from "./records";

/** What ingesting these sources' records of a call would give, without the detour through text. */
export function seenThrough(sources: AwsSource[], call: Call): Sighting {
  return sources
    .flatMap((source) => RECORDS[source](call))
    .flatMap((record) => formatOf(record)?.read(record) ?? [])
    .map((reading) => sightingOf(reading, call.requestId))
    .reduce(mergeSightings);
}
