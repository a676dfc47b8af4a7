import { GATEWAY_ID } from "@/lib/gateways/id";
import { isTraceId } from "@/lib/traffic/ids";
import {
  EARLIEST_TIME,
  LATEST_TIME,
  MAX_ID_LENGTH,
  MAX_NAME_LENGTH,
  MAX_VERSION_LENGTH,
  NOT_TEXT,
} from "@/lib/traffic/sighting";

export type Json = Record<string, unknown>;

/** A record that cannot be read. Its message never quotes the record. */
export class BadRecord {
  constructor(readonly reason: string) {}
}

export const isObject = (value: unknown): value is Json =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const NOTHING: Json = Object.freeze({});
export const object = (value: unknown): Json => (isObject(value) ? value : NOTHING);
export const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

const ALL_NOT_TEXT = new RegExp(NOT_TEXT, "gu");
const PLAIN = /^[!-~]+$/;

/** Text from a stranger, made fit to store. */
export function text(value: unknown, maxLength: number = MAX_NAME_LENGTH): string | undefined {
  if (typeof value === "number") return String(value);
  if (typeof value !== "string") return undefined;
  if (value.length <= maxLength && PLAIN.test(value)) return value;
  const cut = value.length > maxLength ? `${value.slice(0, maxLength - 1)}…` : value;
  return cut.replace(ALL_NOT_TEXT, " ").trim() || undefined;
}

export const idText = (value: unknown): string | undefined => text(value, MAX_ID_LENGTH);
export const versionText = (value: unknown): string | undefined => text(value, MAX_VERSION_LENGTH);

export function integer(value: unknown, min: number = -(2 ** 31), max: number = 2 ** 31 - 1): number | undefined {
  const number = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  return typeof number === "number" && number >= min && number <= max ? Math.round(number) : undefined;
}

export const httpStatus = (value: unknown): number | undefined => integer(value, 100, 599);

const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$/i;

/** As web servers write it: `02/Jan/2027:09:00:00 +0100`. */
const COMMON_LOG_TIME = /^\[?(\d\d)\/([a-z]{3})\/(\d{4}):(\d\d:\d\d:\d\d [+-]\d{4})\]?$/i;

/** `Date.parse` would guess at `01/02/2027`, and take a time without a zone as local. AWS means UTC. */
function parseTime(value: string): number {
  if (COMMON_LOG_TIME.test(value)) return Date.parse(value.replace(COMMON_LOG_TIME, "$1 $2 $3 $4"));
  const [, day, clock, zone = "Z"] = ISO_TIME.exec(value) ?? [];
  if (day === undefined || new Date(day).getUTCDate() !== Number(day.slice(8))) return Number.NaN;
  return Date.parse(`${day}T${clock}${/^[+-]\d\d$/.test(zone) ? `${zone}:00` : zone.replace(/UTC/i, "Z")}`);
}

/** ISO 8601, or a count since the epoch, whose size tells seconds from milli-, micro- and nanoseconds. */
export function time(value: unknown, field: string): number {
  if (value === undefined || value === null) throw new BadRecord(`It has no ${field}.`);
  const count = typeof value === "number" ? value : typeof value === "string" ? Number(value) : Number.NaN;
  let milliseconds = count < 1e11 ? count * 1e3 : count < 1e14 ? count : count < 1e17 ? count / 1e3 : count / 1e6;
  if (Number.isNaN(count) && typeof value === "string") milliseconds = parseTime(value.trim());
  if (!(milliseconds >= EARLIEST_TIME && milliseconds < LATEST_TIME)) {
    throw new BadRecord(
      `Its ${field} is no time between 2000 and 2100. Write it as ISO 8601, such as 2027-01-31T09:00:00Z.`,
    );
  }
  // Nanoseconds lose their last digits in JSON, which may leave them just below the millisecond.
  return Math.floor(milliseconds + 0.001);
}

/** A plain trace id, an X-Ray one, or a W3C `traceparent`. */
export function traceId(value: unknown): string | null {
  if (typeof value !== "string") return null;
  if (isTraceId(value)) return value;
  const digits = (
    value.startsWith("1-") ? value.slice(2).replace("-", "") : (value.split("-")[1] ?? value)
  ).toLowerCase();
  return isTraceId(digits) ? digits : null;
}

/** Nearly every record names the same gateway as the one before. */
let lastGateway: { given: string; id?: string } = { given: "" };

/** From a gateway's ARN or id. A masked one, as in published samples, names none. */
export function gatewayOf(value: unknown): string | undefined {
  if (typeof value !== "string") return undefined;
  if (value !== lastGateway.given) {
    const id = value.startsWith("arn:") ? value.slice(value.indexOf(":gateway/") + 9) : value;
    lastGateway = { given: value, id: GATEWAY_ID.test(id) ? id : undefined };
  }
  return lastGateway.id;
}

/** An assumed role is one caller, whatever its sessions are called. */
export function callerOf(value: unknown): string | undefined {
  return idText(
    typeof value === "string" ? value.replace(/^(arn:[^:]*:sts::[^:]*:assumed-role\/[^/]+)\/.*$/s, "$1") : value,
  );
}
