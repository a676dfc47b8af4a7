import { GATEWAY_ID } from "@/lib/gateways/id";
import { isTraceId } from "@/lib/traffic/ids";
import { MAX_ID_LENGTH, MAX_NAME_LENGTH, MAX_VERSION_LENGTH, NOT_TEXT } from "@/lib/traffic/sighting";
import { rememberingLast } from "./memo";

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

/** A plain trace id, an X-Ray one, or a W3C `traceparent`. */
export function traceId(value: unknown): string | null {
  if (typeof value !== "string") return null;
  if (isTraceId(value)) return value;
  const digits = (
    value.startsWith("1-") ? value.slice(2).replace("-", "") : (value.split("-")[1] ?? value)
  ).toLowerCase();
  return isTraceId(digits) ? digits : null;
}

/** From a gateway's ARN or id. A masked one, as in published samples, names none. */
export const gatewayOf: (value: unknown) => string | undefined = rememberingLast((value) => {
  if (typeof value !== "string") return undefined;
  const id = value.startsWith("arn:") ? value.slice(value.indexOf(":gateway/") + 9) : value;
  return GATEWAY_ID.test(id) ? id : undefined;
});

/** An assumed role is one caller, whatever its sessions are called. */
export function callerOf(value: unknown): string | undefined {
  return idText(
    typeof value === "string" ? value.replace(/^(arn:[^:]*:sts::[^:]*:assumed-role\/[^/]+)\/.*$/s, "$1") : value,
  );
}
