import { MINUTE, type Range } from "@/lib/base/time";
import { isProbe } from "../probes";
import type { Sighting } from "../sighting";
import type { Extents, Neighbour } from "../slices/slices.sql";
import { FULL_STANDING, standingOf } from "../source-kinds";

/*
 * A request that only WAF saw counts only if no other source has a request nearby: otherwise it is most likely
 * that request again, under an id that does not join. The same goes for the other sources below full standing.
 */

export const DOUBLES_WITHIN: number = 5 * MINUTE;

const NEVER = Number.POSITIVE_INFINITY;
const LOWER_STANDINGS = Array.from({ length: FULL_STANDING }, (_, standing) => standing);

/** Inner spans only add to a request, and set no source bit. */
const isTraffic = (request: Sighting): boolean =>
  request.facts.sources !== 0 && !request.facts.foreign && !isProbe(request);

export function extentsOf(requests: Sighting[]): Extents {
  const extents: Extents = Array.from({ length: FULL_STANDING + 1 }, () => null);
  for (const request of requests) {
    if (!isTraffic(request)) continue;
    const { time, facts } = request;
    const standing = standingOf(facts.sources);
    const extent = extents[standing] ?? { from: time, to: time };
    extent.from = Math.min(extent.from, time);
    extent.to = Math.max(extent.to, time);
    extents[standing] = extent;
  }
  return extents;
}

/** The first and last moments of the requests that stand higher. */
const momentsAbove = (standing: number, ...all: Extents[]): number[] =>
  all.flatMap((extents) => extents.slice(standing + 1).flatMap((extent) => (extent ? [extent.from, extent.to] : [])));

/** The requests that do not count. */
export function uncounted(requests: Sighting[], neighbours: Neighbour[]): Set<Sighting> {
  const ignored = new Set<Sighting>();
  const byStanding: Sighting[][] = Array.from({ length: FULL_STANDING + 1 }, () => []);
  for (const request of requests) {
    if (isTraffic(request)) byStanding[standingOf(request.facts.sources)]?.push(request);
    else ignored.add(request);
  }
  for (const standing of LOWER_STANDINGS) {
    const lone = byStanding[standing]?.sort((a, b) => a.time - b.time) ?? [];
    if (lone.length === 0) continue;
    const higher = Float64Array.from([
      ...byStanding.slice(standing + 1).flatMap((others) => others.map(({ time }) => time)),
      ...momentsAbove(standing, ...neighbours.map(({ extents }) => extents)),
    ]).sort();
    let next = 0;
    for (const request of lone) {
      while ((higher[next] ?? NEVER) < request.time - DOUBLES_WITHIN) next++;
      if ((higher[next] ?? NEVER) <= request.time + DOUBLES_WITHIN) ignored.add(request);
    }
  }
  return ignored;
}

/** The neighbours in which a request may now count that did not, or the other way round. */
export function neighboursWithDoubles(
  window: Range,
  { former, current }: Record<"former" | "current", Extents>,
  neighbours: Neighbour[],
): Neighbour[] {
  const earlier = neighbours.filter(({ from }) => from < window.from);
  const later = neighbours.filter(({ from }) => from >= window.to);

  // Written for the earlier side. With time running backwards, it is the same for the later one.
  function onSide(near: Neighbour[], far: Neighbour[], direction: 1 | -1, standing: number): Neighbour[] {
    const moments = (...all: Extents[]): number[] => momentsAbove(standing, ...all).map((time) => time * direction);
    const beyond = moments(...far.map(({ extents }) => extents));
    const [was, is] = [Math.min(...moments(former), ...beyond), Math.min(...moments(current), ...beyond)];
    if (was === is) return [];
    const lastOnSide = Math.max(...moments(...near.map(({ extents }) => extents)));
    const from = Math.max(Math.min(was, is) - DOUBLES_WITHIN, lastOnSide + DOUBLES_WITHIN);
    const to = Math.max(was, is) - DOUBLES_WITHIN;
    return near.filter(({ extents }) => {
      const lone = extents[standing];
      const ends = lone ? [lone.from * direction, lone.to * direction] : [];
      return Math.max(...ends) >= from && Math.min(...ends) <= to;
    });
  }
  return LOWER_STANDINGS.flatMap((standing) => [
    ...onSide(earlier, later, 1, standing),
    ...onSide(later, earlier, -1, standing),
  ]);
}
