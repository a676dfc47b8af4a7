import { z } from "zod";

export const ROLES = ["viewer", "operator", "approver", "admin"] as const;
export type Role = (typeof ROLES)[number];

/** The lowest role that holds each permission. */
const LOWEST_ROLE = {
  read: "viewer",
  ingest: "operator",
  manage: "operator",
  approve: "approver",
  administer: "admin",
} as const satisfies Record<string, Role>;

export type Permission = keyof typeof LOWEST_ROLE;

export const lowestRoleFor = (permission: Permission): Role => LOWEST_ROLE[permission];
export const may = (role: Role, permission: Permission): boolean =>
  ROLES.indexOf(role) >= ROLES.indexOf(lowestRoleFor(permission));

/** One API call. The route, the OpenAPI document, the screens and the CLI all derive from it. */
export interface Contract {
  method: "GET" | "POST" | "PATCH" | "DELETE";
  /** With `{name}` for each of `params`. */
  path: string;
  summary: string;
  permission: Permission | "public";
  params?: z.ZodObject;
  query?: z.ZodObject;
  /** `bytes` hands the route the stream, unread. */
  body?: z.ZodType | "bytes";
  /** A media type, for a route that writes its own response. */
  response: z.ZodType | `${string}/${string}`;
}

/** How a route speaks to a sender whose protocol is not Erawatch's own. */
export interface Dialect {
  /** A header that holds the token, in place of Authorization. */
  tokenHeader?: string;
  refuse(status: number, message: string, request: Request): Response;
}

export const contract = <const Declared extends Contract>(declared: Declared): Declared => declared;

type Part = "params" | "query" | "body";
export type Reply<Declared extends Contract> = Declared["response"] extends z.ZodType
  ? z.output<Declared["response"]>
  : Response;

/** What a client sends. */
export type Input<Declared extends Contract> = {
  [Name in Part & keyof Declared]: Declared[Name] extends z.ZodType ? z.input<Declared[Name]> : Blob;
};

/** What a route receives. */
export type Parsed<Declared extends Contract> = {
  [Name in Part & keyof Declared]: Declared[Name] extends z.ZodType
    ? z.output<Declared[Name]>
    : AsyncIterable<Uint8Array>;
};

export const errorReply = z.object({ error: z.object({ code: z.string(), message: z.string() }) });
export const done = z.object({ done: z.literal(true) });
export const DONE = { done: true } as const;

/** Text that a person typed. PostgreSQL stores neither NUL nor half a surrogate pair. */
export const typed = (maxLength: number): z.ZodString =>
  z
    .string()
    .trim()
    .min(1)
    .max(maxLength)
    .refine((text) => !text.includes("\0") && text.isWellFormed(), "holds characters that are not text");

export const timestamp = z.iso.datetime();

/** An ISO 8601 time with a zone, or a date, which starts at midnight UTC. */
export const instant = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], {
    error: "must be ISO 8601 with a zone, such as 2027-01-31T09:00:00Z",
  })
  .transform(Date.parse);

export const flag = z.stringbool().default(false);
export const numericId = z.coerce.number<number>().int().positive().max(2_147_483_647);
