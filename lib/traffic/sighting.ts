import { floorTo, SECOND } from "@/lib/base/time";
import type { Facts, Sender } from "./blocks/schemas";

export const MAX_NAME_LENGTH = 120;
export const MAX_ID_LENGTH = 256;
export const MAX_VERSION_LENGTH = 40;
export const MAX_LIST_LENGTH = 16;
export const EARLIEST_TIME: number = Date.UTC(2000, 0);
export const LATEST_TIME: number = Date.UTC(2100, 0);

/** Control characters and halves of surrogate pairs, which no stored text holds. */
export const NOT_TEXT = /[\p{Cc}\p{Cs}]/u;

/** What an error's text was about. The text itself can quote arguments, so it is not kept. */
export const COMPLAINTS = [
  "version",
  "notInitialized",
  "header",
  "missingToken",
  "invalidToken",
  "expiredToken",
  "insufficientScope",
  "policyDenied",
  "wafBlocked",
] as const;
export type Complaint = (typeof COMPLAINTS)[number];

export type { Facts, Sender };

/** What one or more records say of one request. Never changed in place: senders and facts are shared. */
export interface Sighting {
  requestId: string;
  time: number;
  /** The time has whole seconds only. */
  coarse: boolean;
  traceId: string | null;
  durationMs: number | null;
  sender: Sender;
  facts: Facts;
}

type Field = string | number | boolean | string[] | undefined;

function mergeField(a: Field, b: Field): Field {
  if (a === undefined || b === undefined) return a ?? b;
  if (!Array.isArray(a) || !Array.isArray(b)) return b > a ? b : a;
  const union = [...new Set([...a, ...b])].sort().slice(0, MAX_LIST_LENGTH);
  return union.length === a.length && union.every((item, i) => item === a[i]) ? a : union;
}

export function mergeFields<Fields extends Record<string, Field>>(a: Fields, b: Fields): Fields {
  let merged = a;
  for (const key in b) {
    const value = key === "sources" ? (a[key] as number) | (b[key] as number) : mergeField(a[key], b[key]);
    if (value === a[key]) continue;
    if (merged === a) merged = { ...a };
    merged[key] = value as Fields[typeof key];
  }
  return merged;
}

type MergeFields = <Fields extends Sender | Facts>(a: Fields, b: Fields) => Fields;

/** Within one second, a precise clock is believed over a coarse one. */
function isEarlier(a: Sighting, b: Sighting): boolean {
  if (a.coarse === b.coarse || floorTo(a.time, SECOND) !== floorTo(b.time, SECOND)) return a.time < b.time;
  return b.coarse;
}

function mergeTraceIds(a: Sighting, b: Sighting): string | null {
  if (a.traceId === b.traceId) return a.traceId;
  if (a.facts.tracedByGateway !== b.facts.tracedByGateway) return a.facts.tracedByGateway ? a.traceId : b.traceId;
  return (b.traceId ?? "") > (a.traceId ?? "") ? b.traceId : a.traceId;
}

/** For a caller that remembers what senders and facts merge to. */
export function mergeSightingsBy(merge: MergeFields, a: Sighting, b: Sighting): Sighting {
  const bIsEarlier = isEarlier(b, a);
  const { time, coarse } = bIsEarlier ? b : a;
  const traceId = mergeTraceIds(a, b);
  const durationMs = (b.durationMs ?? -1) > (a.durationMs ?? -1) ? b.durationMs : a.durationMs;
  const sender = merge(a.sender, b.sender);
  const facts = merge(a.facts, b.facts);
  const same =
    !bIsEarlier && traceId === a.traceId && durationMs === a.durationMs && sender === a.sender && facts === a.facts;
  return same ? a : { requestId: a.requestId, time, coarse, traceId, durationMs, sender, facts };
}

/**
 * Commutative, associative and idempotent, so a request depends only on the set of its records.
 * Returns `a` itself when `b` adds nothing.
 */
export const mergeSightings = (a: Sighting, b: Sighting): Sighting => mergeSightingsBy(mergeFields, a, b);

/** A request's key is its token id, else its caller. */
export const keyOf = ({ token, caller }: Pick<Sender, "token" | "caller">): string | undefined => token ?? caller;
