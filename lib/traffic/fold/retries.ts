import type { Sql } from "@/lib/base/sql";
import { MINUTE, type Range } from "@/lib/base/time";
import { opensConnection } from "@/lib/protocol/methods";
import type { Folded } from "../blocks/codec";
import { foldedBlocksIn, readFoldedBlocks } from "../blocks/read.sql";
import { hash52 } from "../hash";
import { faultOf, roleOf } from "../outcome";
import type { Facts, Sighting } from "../sighting";
import type { Neighbour, OpenFailure } from "../slices/slices.sql";
import { BlockMemo } from "./block-memo";

/*
 * A failed negotiation has recovered once any call of its sender works; a failed call, once the same method and tool
 * works. What a failure waits for is a "retry": the hash of the sender, plus that of the method and tool for a call.
 */

export const RETRY_WITHIN: number = 5 * MINUTE;

/** Hashes each sender and each kind of call once. */
class Retries {
  private readonly senders = new Map<string, number>();
  private readonly calls = new Map<Facts, number>();

  private ofSender = (sender: string): number => this.senders.getOrInsertComputed(sender, () => hash52(sender));
  private ofCall = (facts: Facts): number =>
    this.calls.getOrInsertComputed(facts, () => hash52(`${facts.method}\n${facts.tool}`));

  awaitedBy({ sender: { token, caller }, facts }: Sighting): number | undefined {
    const fault = faultOf(facts);
    // By token first, which tells replicas apart; but a refused token is replaced before the retry.
    const sender = fault === "unauthorised" ? caller : (token ?? caller);
    if (fault === undefined || sender === undefined) return undefined;
    return this.ofSender(sender) + (opensConnection(facts.method) ? 0 : this.ofCall(facts));
  }

  /** Notes the earliest time of each retry that the request is, of all or only of those that are noted already. */
  note(times: Map<number, number>, { time, sender: { token, caller }, facts }: Sighting, all: boolean): void {
    if ((token ?? caller) === undefined || roleOf(facts) !== "working" || faultOf(facts) !== undefined) return;
    const call = this.ofCall(facts);
    for (const sender of [token, caller]) {
      if (sender === undefined) continue;
      const hash = this.ofSender(sender);
      for (const retry of [hash, hash + call]) {
        const known = times.get(retry);
        if (known === undefined ? all : time < known) times.set(retry, time);
      }
    }
  }
}

const NEVER = Number.POSITIVE_INFINITY;

export const countedAmong = (requests: Folded[]): Sighting[] =>
  requests.filter(({ attribution }) => attribution !== null).map(({ sighting }) => sighting);

/** A block's retries in rising order, and when each first came. */
const retriesInBlocks = new BlockMemo<{ retries: Float64Array; times: Float64Array }>();

function positionOf(sorted: Float64Array, wanted: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] as number) < wanted) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === wanted ? low : -1;
}

export interface Recovery {
  retry: number;
  /** When the retry came, if that was in time. */
  at?: number;
}

async function lookAhead(sql: Sql, gatewayKey: number, from: number, open: [Sighting, Recovery][]): Promise<void> {
  let waiting = open.filter(([{ time }, { at }]) => at === undefined && time + RETRY_WITHIN >= from);
  if (waiting.length === 0) return;
  for (const block of await foldedBlocksIn(sql, gatewayKey, { from, to: from + RETRY_WITHIN })) {
    let offered = retriesInBlocks.get(block);
    if (!offered) {
      const [hasher, first] = [new Retries(), new Map<number, number>()];
      for (const request of countedAmong(await readFoldedBlocks(sql, [block]))) hasher.note(first, request, true);
      const retries = Float64Array.from(first.keys()).sort();
      offered = retriesInBlocks.set(block, { retries, times: retries.map((retry) => first.get(retry) ?? NEVER) });
    }
    for (const [{ time }, recovery] of waiting) {
      const at = offered.times[positionOf(offered.retries, recovery.retry)] ?? NEVER;
      if (at - time <= RETRY_WITHIN) recovery.at = at;
    }
    waiting = waiting.filter(([, { at }]) => at === undefined);
    if (waiting.length === 0) return;
  }
}

/** For each of the window's failed requests whose sender can be followed: whether a retry succeeded. */
export async function recoveriesIn(
  sql: Sql,
  gatewayKey: number,
  window: Range,
  requests: Sighting[],
): Promise<Map<Sighting, Recovery>> {
  const hasher = new Retries();
  const awaited = requests.map((request) => hasher.awaitedBy(request));
  const next = new Map(awaited.filter((retry) => retry !== undefined).map((retry) => [retry, NEVER]));
  const recoveries = new Map<Sighting, Recovery>();
  for (let i = requests.length - 1; i >= 0 && next.size > 0; i--) {
    const request = requests[i] as Sighting;
    const retry = awaited[i];
    if (retry === undefined) {
      hasher.note(next, request, false);
      continue;
    }
    const at = next.get(retry) ?? NEVER;
    recoveries.set(request, { retry, at: at - request.time <= RETRY_WITHIN ? at : undefined });
  }
  await lookAhead(sql, gatewayKey, window.to, [...recoveries]);
  return recoveries;
}

export function openFailuresOf(
  { to, requests }: Range & { requests: Sighting[] },
  recoveries: ReadonlyMap<Sighting, Recovery>,
): OpenFailure[] {
  const open: OpenFailure[] = [];
  for (const request of requests) {
    const recovery = request.time + RETRY_WITHIN >= to ? recoveries.get(request) : undefined;
    if (recovery && (recovery.at ?? NEVER) >= to) open.push([recovery.retry, request.time, recovery.at !== undefined]);
  }
  return open;
}

/** The earlier neighbours with a failure that the window now heals, or may have been alone in healing. */
export function neighboursWithRetries(
  window: Range,
  { former, current }: Record<"former" | "current", Sighting[]>,
  neighbours: Neighbour[],
): Neighbour[] {
  const earlier = neighbours.filter(({ from, failures }) => from < window.from && failures.length > 0);
  if (earlier.length === 0) return [];
  const hasher = new Retries();
  const healerFrom = (requests: Sighting[]): ((failure: OpenFailure) => boolean) => {
    const first = new Map(earlier.flatMap(({ failures }) => failures.map(([retry]) => [retry, NEVER])));
    for (const request of requests) if (request.time < window.from + RETRY_WITHIN) hasher.note(first, request, false);
    return ([retry, time]) => (first.get(retry) ?? NEVER) - time <= RETRY_WITHIN;
  };
  const [healed, heals] = [healerFrom(former), healerFrom(current)];
  return earlier.filter(({ failures }) =>
    failures.some((failure) => (failure[2] ? healed(failure) && !heals(failure) : heals(failure))),
  );
}
