import type { Sql } from "@/lib/base/sql";
import { HOUR } from "@/lib/base/time";
import type { Segment } from "../connections/connection";
import { type LinkedHour, Linker } from "../connections/linker";
import { latestInLanes, segmentsIn } from "../connections/segments.sql";
import type { Sighting } from "../sighting";

/**
 * Links hours from `from` on. It starts from the connections of the hour before, and looks further back only in
 * the lanes that turn out to need it, all at once rather than with a query per request.
 */
export async function linkHours(
  sql: Sql,
  gatewayKey: number,
  from: number,
  hours: [number, Sighting[]][],
): Promise<LinkedHour[]> {
  const lastHour = await segmentsIn(sql, gatewayKey, { from: from - HOUR, to: from });
  const earlier = new Map<number, Segment>(lastHour.map((segment) => [segment.connection.id, segment]));
  const searched = new Set<string>();

  for (;;) {
    const linker = new Linker(from, [...earlier.values()]);
    const linked = hours.map(([hour, requests]) => linker.link(hour, requests));

    const lanes = [...linker.uncertainLanes].filter(([key]) => !searched.has(key));
    for (const [key] of lanes) searched.add(key);
    const found = await latestInLanes(
      sql,
      gatewayKey,
      lanes.map(([, lane]) => lane),
      from - HOUR,
    );
    const unknown = found.filter(({ connection }) => !earlier.has(connection.id));
    if (unknown.length === 0) return linked;
    for (const segment of unknown) earlier.set(segment.connection.id, segment);
  }
}
