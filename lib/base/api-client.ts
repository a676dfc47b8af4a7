import { type Contract, errorReply, type Input, type Reply } from "./contract";
import { type ErrorCode, Refusal } from "./errors";

type Values = Record<string, unknown>;

export function pathOf({ path }: Contract, { params = {}, query = {} }: { params?: Values; query?: Values }): string {
  const filled = path.replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(String(params[name])));
  const given = Object.entries(query).flatMap(([name, value]) => (value == null ? [] : [[name, String(value)]]));
  return given.length > 0 ? `${filled}?${new URLSearchParams(given)}` : filled;
}

export function readReply<Declared extends Contract>(status: number, text: string): Reply<Declared> {
  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch {
    throw new Refusal("unavailable", `The server answered ${status}, and not as Erawatch does.`);
  }
  if (status >= 200 && status < 300) return body as Reply<Declared>;
  const { code, message } = errorReply.safeParse(body).data?.error ?? {
    code: "unavailable",
    message: `HTTP ${status}`,
  };
  throw new Refusal(code as ErrorCode, message);
}

export type Api = <Declared extends Contract>(
  declared: Declared,
  input: Input<Declared>,
  signal?: AbortSignal,
) => Promise<Reply<Declared>>;

/** With no arguments it calls the page's own server, with the session cookie. */
export function apiClient(baseUrl: string = "", token?: string): Api {
  return async (declared, input, signal) => {
    const { body, ...address } = input as { params?: Values; query?: Values; body?: unknown };
    const response = await fetch(baseUrl + pathOf(declared, address), {
      method: declared.method,
      headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
      body: body instanceof Blob ? body : JSON.stringify(body),
      signal,
    });
    if (response.ok && typeof declared.response === "string") return response as Reply<typeof declared>;
    return readReply<typeof declared>(response.status, await response.text());
  };
}
