import { z } from "zod";
import {
  COMPLAINTS,
  EARLIEST_TIME,
  LATEST_TIME,
  MAX_ID_LENGTH,
  MAX_LIST_LENGTH,
  MAX_NAME_LENGTH,
  MAX_VERSION_LENGTH,
  NOT_TEXT,
  TRACE_ID,
} from "../sighting";

export const storedText = (maxLength: number): z.ZodString =>
  z
    .string()
    .max(maxLength)
    .refine((text) => !NOT_TEXT.test(text) && text === text.trim(), "must be trimmed text without control characters");

const name = storedText(MAX_NAME_LENGTH);
const id = storedText(MAX_ID_LENGTH);
const version = storedText(MAX_VERSION_LENGTH);
const yes = z.literal(true);

/** Who sent a request, as far as the records say. */
const senderSchema = z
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
const factsSchema = z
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

/** Sightings as columns: how they cross threads, the network and the database. */
export const columnsSchema = z
  .object({
    requestIds: z.array(storedText(MAX_ID_LENGTH).min(1)),
    times: z.array(z.int().min(EARLIEST_TIME).max(LATEST_TIME)),
    coarse: z.array(z.boolean()),
    traceIds: z.array(z.string().regex(TRACE_ID).nullable()),
    durations: z.array(z.int32().nonnegative().nullable()),
    senderAt: z.array(z.int().nonnegative()),
    senders: z.array(senderSchema),
    factsAt: z.array(z.int().nonnegative()),
    facts: z.array(factsSchema),
  })
  .refine(
    ({ requestIds, times, coarse, traceIds, durations, senderAt, senders, factsAt, facts }) =>
      [times, coarse, traceIds, durations, senderAt, factsAt].every(({ length }) => length === requestIds.length) &&
      senderAt.every((at) => at < senders.length) &&
      factsAt.every((at) => at < facts.length),
    "needs columns of one length whose positions point into their lists",
  );
export type Columns = z.infer<typeof columnsSchema>;
