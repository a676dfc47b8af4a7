import { itemAt, unique } from "@/lib/base/collections";
import { discharge, type Owed, owe } from "@/lib/base/outbox";
import { inTransaction, type Sql } from "@/lib/base/sql";
import { HOUR, type Range, within } from "@/lib/base/time";
import { type HourMark, hoursReachedBy, markHours } from "../append";
import { deleteBlocks, type Folded, insertFolded, insertSightings, readBlocks } from "../blocks/blocks.sql";
import { firstIdAt } from "../connections/connection";
import { hoursLeaningOn, replaceSegments, type StoredSegment, segmentsIn } from "../connections/segments.sql";
import { signsIn } from "../connections/served";
import { replaceSigns } from "../connections/served.sql";
import { countRequests, REQUEST_DIMENSIONS } from "../rollups/dimensions";
import type { Bucket } from "../rollups/rollups.sql";
import { writeRollups } from "../rollups/write";
import type { Sighting } from "../sighting";
import { attribute } from "./attribute";
import { difference } from "./difference";
import { linkHours } from "./link";
import { mergeBlocks } from "./merge";
import { recoveries, uncounted } from "./surroundings";

interface FoldedHour {
  hour: number;
  counted: Sighting[];
  requests: Folded[];
  segments: StoredSegment[];
}

async function foldHours(
  sql: Sql,
  gatewayKey: number,
  window: Range,
  merged: Map<number, Sighting[]>,
): Promise<FoldedHour[]> {
  const all = ([] as Sighting[]).concat(...merged.values());
  const ignored = uncounted(all);
  const hours = [...merged].filter(([hour]) => within(hour, window));
  const counted = hours.map(([hour, requests]): [number, Sighting[]] => [
    hour,
    requests.filter((request) => !ignored.has(request)),
  ]);
  const linked = await linkHours(sql, gatewayKey, window.from, counted);
  const attributed = await attribute(
    sql,
    gatewayKey,
    linked.map((ofHour, h) => ({ ...ofHour, requests: itemAt(counted, h)[1] })),
    recoveries(all.filter((request) => !ignored.has(request))),
  );

  return hours.map(([hour, sightings], h) => {
    const { attributions, segments } = itemAt(attributed, h);
    let next = 0;
    const requests = sightings.map((sighting) => ({
      sighting,
      attribution: ignored.has(sighting) ? null : itemAt(attributions, next++),
    }));
    return { hour, counted: itemAt(counted, h)[1], requests, segments };
  });
}

function bucketsOfHour({ hour, requests }: FoldedHour): Bucket[] {
  const cells = countRequests(requests);
  return REQUEST_DIMENSIONS.map((dimension) => ({ dimension, start: hour, cells: cells[dimension] }));
}

/** Writes the segments that changed. Returns the later hours and the earlier connections that this bears on. */
async function writeSegments(
  sql: Sql,
  gatewayKey: number,
  window: Range,
  segments: StoredSegment[],
): Promise<{ laterHours: number[]; earlierConnectionIds: number[] }> {
  const { stale, fresh } = difference(await segmentsIn(sql, gatewayKey, window), segments);
  await replaceSegments(sql, gatewayKey, stale, fresh);

  // Of a connection's activity, later hours depend only on whether it has worked, and in which era.
  const standing = ({ connection, activity }: StoredSegment) => ({
    connection,
    worked: activity.calls > 0,
    modern: activity.modernCall,
  });
  const changed = difference(stale.map(standing), fresh.map(standing));
  const connections = [...changed.stale, ...changed.fresh].map(({ connection }) => connection);
  return {
    laterHours: await hoursLeaningOn(sql, gatewayKey, connections, window.to),
    earlierConnectionIds: unique([...stale, ...fresh].map(({ connection }) => connection.id)).filter(
      (id) => id < firstIdAt(window.from),
    ),
  };
}

/**
 * Works out whole hours afresh from their records, and replaces all that was derived from them.
 * Late records, repeats and regrouped clients are therefore one case. Returns the work that this causes in turn.
 */
export async function foldWindow(sql: Sql, gatewayKey: number, window: Range, marks: HourMark[]): Promise<Owed[]> {
  const blocks = await readBlocks(sql, gatewayKey, { from: window.from - HOUR, to: window.to + HOUR });
  const replaced = blocks.filter(({ hour }) => within(hour, window)).map(({ id }) => id);
  if (replaced.length === 0) return discharge(sql, marks).then(() => []);

  const { hours: merged, handedBack, takenOver } = mergeBlocks(blocks, window);
  const hours = await foldHours(sql, gatewayKey, window, merged);

  return inTransaction(sql, async () => {
    await deleteBlocks(sql, replaced);
    for (const { requests } of hours) await insertFolded(sql, gatewayKey, requests);
    await insertSightings(sql, gatewayKey, handedBack);
    await writeRollups(sql, gatewayKey, REQUEST_DIMENSIONS, window, hours.flatMap(bucketsOfHour));
    await replaceSigns(
      sql,
      gatewayKey,
      window,
      hours.flatMap(({ counted }) => signsIn(counted)),
    );
    const segments = hours.flatMap((hour) => hour.segments);
    const { laterHours, earlierConnectionIds } = await writeSegments(sql, gatewayKey, window, segments);

    await discharge(sql, marks);
    const neighbours = hoursReachedBy([...handedBack, ...takenOver]).filter((hour) => !within(hour, window));
    return [
      ...(await markHours(sql, gatewayKey, unique([...neighbours, ...laterHours]))),
      ...(await owe(sql, gatewayKey, [{ type: "judge", from: window.from, connectionIds: earlierConnectionIds }])),
    ];
  });
}
