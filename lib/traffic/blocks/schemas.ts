import { z } from "zod";
import { isTraceId } from "../ids";
import {
  COMPLAINTS,
  EARLIEST_TIME,
  LATEST_TIME,
  MAX_ID_LENGTH,
  MAX_LIST_LENGTH,
  MAX_NAME_LENGTH,
  MAX_VERSION_LENGTH,
  NOT_TEXT,
} from "../sighting";

const isStorable = (text: string): boolean => !NOT_TEXT.test(text) && text === text.trim();

export const storedText = (maxLength: number): z.ZodString =>
  z.string().max(maxLength).refine(isStorable, "must be trimmed text without control characters");

const name = storedText(MAX_NAME_LENGTH);
const id = storedText(MAX_ID_LENGTH);
const version = storedText(MAX_VERSION_LENGTH);
const yes = z.literal(true);

/** Who sent a request, as far as the records say. */
export const senderSchema = z
  .object({
    caller: id,
    issuer: id,
    token: name.describe("Fingerprint of the token's id"),
    session: name.describe("Fingerprint of the MCP session id"),
    name,
    build: name,
    wrapper: name,
    userAgent: name,
    features: z.array(name).max(MAX_LIST_LENGTH),
  })
  .partial();
export type Sender = z.infer<typeof senderSchema>;

/** What the records say of a request. An absent field was not seen, which is not the same as "no". */
export const factsSchema = z
  .object({
    verb: name.describe("The HTTP method, where it is not POST"),
    method: name,
    tool: name,
    header: version.describe("MCP-Protocol-Version; empty where headers were logged and it was absent"),
    metaVersion: version,
    asked: version.describe("The version in an initialize request"),
    answered: version.describe("The version in the answer to initialize"),
    refusedVersion: version,
    supported: z.array(version).max(MAX_LIST_LENGTH),
    bodySeen: yes.describe("A source showed the body, though it may have left out _meta"),
    bodyWhole: yes.describe("A source showed all of the body"),
    status: z.int().min(100).max(599),
    code: z.int32(),
    complaint: z.enum(COMPLAINTS),
    admitted: yes.describe("The gateway passed the call on to a target"),
    completed: yes.describe("The application log reports success"),
    answerSeen: yes,
    tracedByGateway: yes.describe("The trace id is the gateway's own, not one from the request"),
    probe: yes.describe("Erawatch sent it, to test the gateway"),
    foreign: yes.describe("Traffic for an HTTP or inference target, which is not MCP"),
  })
  .partial()
  .extend({ sources: z.int().min(0).max(0xffff).describe("One bit per kind of source") });
export type Facts = z.infer<typeof factsSchema>;

/** One test for a whole column, where a schema for each item would cost more than storing it. */
const column = <Item>(items: string, fits: (item: unknown) => boolean): z.ZodType<Item[]> =>
  z
    .any()
    .refine((values) => Array.isArray(values) && values.every(fits), { error: `must be ${items}`, abort: true })
    .meta({ type: "array", description: items });

const isBetween =
  (least: number, most: number) =>
  (item: unknown): boolean =>
    Number.isInteger(item) && (item as number) >= least && (item as number) <= most;
const isCount = isBetween(0, 2 ** 31 - 1);
const isId = (item: unknown): boolean =>
  typeof item === "string" && item !== "" && item.length <= MAX_ID_LENGTH && isStorable(item);

/** Enough to be worth a transaction, and few enough for the fold to take whole. */
export const BATCH_SIGHTINGS = 5000;

/** Sightings as columns: how they cross threads, the network and the database. */
export const columnsSchema = z
  .object({
    requestIds: column<string>(`trimmed texts of up to ${MAX_ID_LENGTH} characters`, isId),
    times: column<number>("milliseconds since 1970, in this century", isBetween(EARLIEST_TIME, LATEST_TIME)),
    coarse: column<boolean>("booleans", (item) => typeof item === "boolean"),
    traceIds: column<string | null>(
      "32 hexadecimal digits or null",
      (item) => item === null || (typeof item === "string" && isTraceId(item)),
    ),
    durations: column<number | null>("milliseconds or null", (item) => item === null || isCount(item)),
    senderAt: column<number>("positions in senders", isCount),
    senders: z.array(senderSchema),
    factsAt: column<number>("positions in facts", isCount),
    facts: z.array(factsSchema),
  })
  .refine(
    ({ requestIds, times, coarse, traceIds, durations, senderAt, senders, factsAt, facts }) =>
      [times, coarse, traceIds, durations, senderAt, factsAt].every(({ length }) => length === requestIds.length) &&
      senderAt.every((at) => at < senders.length) &&
      factsAt.every((at) => at < facts.length),
    "needs columns of one length whose positions point into their lists",
  )
  .refine(
    ({ requestIds: { length } }) => length > 0 && length <= BATCH_SIGHTINGS,
    `must hold from 1 to ${BATCH_SIGHTINGS} records`,
  );
export type Columns = z.infer<typeof columnsSchema>;
