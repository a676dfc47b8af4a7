import { text } from "node:stream/consumers";
import type { z } from "zod";
import type { Principal } from "@/lib/access/authenticate";
import { authorise } from "@/lib/access/authorise";
import { limited } from "@/lib/base/bytes";
import type { Contract, Dialect, Parsed, Reply } from "@/lib/base/contract";
import { type ErrorCode, isRefusal, Refusal } from "@/lib/base/errors";
import { log } from "@/lib/base/log";
import { isDatabaseUp } from "@/lib/base/sql";
import { carryContentLength } from "./content-length";

const STATUS: Record<ErrorCode, number> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  notFound: 404,
  conflict: 409,
  tooLarge: 413,
  unsupported: 415,
  unreadable: 422,
  unavailable: 503,
};

const RETRY_AFTER_SECONDS = 5;
const MAX_JSON_BYTES = 64 * 1024 * 1024;
const MAX_PUBLIC_JSON_BYTES = 16 * 1024;

type Call<Declared extends Contract> = Parsed<Declared> & {
  request: Request;
} & (Declared["permission"] extends "public" ? unknown : { actor: Principal });

export type Route = ((request: Request, context: { params: Promise<unknown> }) => Promise<Response>) & {
  contract: Contract;
};

function validate(schema: z.ZodType | undefined, value: unknown, part: string): unknown {
  const parsed = schema?.safeParse(value);
  if (!parsed?.error) return parsed?.data;
  const issues = parsed.error.issues.slice(0, 5).map(({ path, message }) => `${path.join(".") || part}: ${message}`);
  throw new Refusal("invalid", issues.join("; "));
}

async function* bytesOf(request: Request): AsyncIterable<Uint8Array> {
  try {
    // Cancelling would close the connection before a refusal has been sent.
    if (request.body) yield* request.body.values({ preventCancel: true });
  } catch {
    throw new Refusal("invalid", "The upload broke off. Send it again: repeats do no harm.");
  }
}

async function readJson(request: Request, maxBytes: number): Promise<unknown> {
  const body = await text(limited(bytesOf(request), maxBytes, "body"));
  try {
    return JSON.parse(body);
  } catch {
    throw new Refusal("invalid", "The body is not valid JSON.");
  }
}

async function parse(declared: Contract, request: Request, params: unknown): Promise<object> {
  const maxBytes = declared.permission === "public" ? MAX_PUBLIC_JSON_BYTES : MAX_JSON_BYTES;
  return {
    params: validate(declared.params, params, "path"),
    query: validate(declared.query, Object.fromEntries(new URL(request.url).searchParams), "query"),
    body:
      declared.body === "bytes"
        ? bytesOf(request)
        : declared.body && validate(declared.body, await readJson(request, maxBytes), "body"),
  };
}

const reply = (body: unknown, status: number): Response =>
  Response.json(body, { status, headers: { "cache-control": "no-store" } });

interface Failure {
  code: ErrorCode | "internal";
  message: string;
}

async function failureOf(error: unknown, { method, path, permission }: Contract): Promise<Failure> {
  if (isRefusal(error)) return error;
  const id = crypto.randomUUID();
  log.error({ id, error }, `${method} ${path} failed`);
  if (!(await isDatabaseUp()))
    return { code: "unavailable", message: "The database does not answer. Try again shortly." };
  // A sender discards its records on a 500, and the database may be back by now.
  const code = permission === "ingest" ? "unavailable" : "internal";
  return { code, message: `Something went wrong. The server's log has it under ${id}.` };
}

function refuse({ code, message }: Failure, request: Request, dialect: Dialect | undefined): Response {
  const status = code === "internal" ? 500 : STATUS[code];
  const response = dialect?.refuse(status, message, request) ?? reply({ error: { code, message } }, status);
  if (status === 401) response.headers.set("www-authenticate", "Bearer");
  if (status === 503) response.headers.set("retry-after", String(RETRY_AFTER_SECONDS));
  return carryContentLength(response);
}

function credentialsOf(request: Request, dialect: Dialect | undefined): Pick<Request, "method" | "headers"> {
  const token = dialect?.tokenHeader && request.headers.get(dialect.tokenHeader);
  return token ? { method: request.method, headers: new Headers({ authorization: `Bearer ${token}` }) } : request;
}

/** The only way to declare an API route: authorise, parse, act, and turn errors into replies. */
export function route<Declared extends Contract>(
  declared: Declared,
  act: (call: Call<Declared>) => Promise<Reply<Declared>> | Reply<Declared>,
  dialect?: Dialect,
): Route {
  async function handle(request: Request, context: { params: Promise<unknown> }): Promise<Response> {
    try {
      const actor = await authorise(declared, credentialsOf(request, dialect));
      const input = await parse(declared, request, await context.params);
      const result = await act({ ...input, actor, request } as unknown as Call<Declared>);
      return typeof declared.response === "string" ? carryContentLength(result as Response) : reply(result, 200);
    } catch (error) {
      return refuse(await failureOf(error, declared), request, dialect);
    }
  }
  return Object.assign(handle, { contract: declared });
}
