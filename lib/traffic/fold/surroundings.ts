import { getOrCreate } from "@/lib/base/collections";
import { MINUTE } from "@/lib/base/time";
import { opensConnection } from "@/lib/protocol/methods";
import { faultOf, roleOf } from "../outcome";
import { isProbe } from "../probes";
import type { Sighting } from "../sighting";
import { SOURCE_KINDS } from "../source-kinds";

const NEARBY = 5 * MINUTE;

const onlyWaf = ({ facts }: Sighting): boolean => facts.sources === SOURCE_KINDS.waf.bit;
/** Inner spans only add to a request, and set no source bit. */
const isTraffic = (request: Sighting): boolean =>
  request.facts.sources !== 0 && !request.facts.foreign && !isProbe(request);

/**
 * The requests that do not count. A WAF record that joins nothing counts only if no other source has a request
 * nearby: otherwise it is most likely that request again, under an id that does not join.
 */
export function uncounted(requests: Sighting[]): Set<Sighting> {
  const ignored = new Set(requests.filter((request) => !isTraffic(request)));
  const lone = requests.filter(onlyWaf).sort((a, b) => a.time - b.time);
  if (lone.length === 0) return ignored;

  const others = Float64Array.from(
    requests.filter((request) => isTraffic(request) && !onlyWaf(request)),
    ({ time }) => time,
  ).sort();
  let next = 0;
  for (const request of lone) {
    while ((others[next] ?? Number.POSITIVE_INFINITY) < request.time - NEARBY) next++;
    if ((others[next] ?? Number.POSITIVE_INFINITY) <= request.time + NEARBY) ignored.add(request);
  }
  return ignored;
}

/**
 * For each failed request whose sender can be followed: whether a retry succeeded within five minutes.
 * A negotiation has recovered once any call works; a call, once the same method and tool works.
 */
export function recoveries(requests: Sighting[]): Map<Sighting, boolean> {
  const recovered = new Map<Sighting, boolean>();
  const waiting = new Map<string, Sighting[]>();
  const awaitingSenders = new Set<string>();
  const retryKey = (sender: string, { facts }: Sighting): string => `${sender}\n${facts.method}\n${facts.tool}`;

  for (const request of requests) {
    const { facts, time } = request;
    const fault = faultOf(request.facts);
    // By token first, which tells replicas apart; but a refused token is replaced before the retry.
    const { token, caller } = request.sender;
    if (fault !== undefined) {
      const sender = fault === "unauthorised" ? caller : (token ?? caller);
      if (sender === undefined) continue;
      recovered.set(request, false);
      awaitingSenders.add(sender);
      getOrCreate(waiting, opensConnection(facts.method) ? sender : retryKey(sender, request), () => []).push(request);
      continue;
    }
    for (const sender of [token, caller]) {
      if (sender === undefined || !awaitingSenders.has(sender) || roleOf(facts) !== "working") continue;
      for (const key of [sender, retryKey(sender, request)]) {
        for (const failed of waiting.get(key)?.splice(0) ?? []) recovered.set(failed, time - failed.time <= NEARBY);
      }
    }
  }
  return recovered;
}
