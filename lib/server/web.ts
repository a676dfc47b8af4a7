import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import next from "next";
import { Refusal } from "@/lib/base/errors";
import { log } from "@/lib/base/log";
import { publicUrl, settings } from "@/lib/base/settings";
import { SECOND } from "@/lib/base/time";
import { restoreContentLength } from "@/lib/http/content-length";
import { secure } from "./security-headers";

const REQUESTS_MAY_FINISH_IN = 8 * SECOND;
const LOOPBACK = new Set(["127.0.0.1", "::1", "::ffff:127.0.0.1"]);

/** Takes the port at once, and answers 503 until the dashboard is attached. */
export async function listen(host: string, port: number): Promise<Server> {
  // No limit on a request's length, so that a large upload may take as long as it needs.
  const server = createServer({ requestTimeout: 0, headersTimeout: 60 * SECOND, keepAliveTimeout: 65 * SECOND });
  server.on("request", (_, response) => response.writeHead(503, { "retry-after": "1" }).end("Erawatch is starting.\n"));
  await once(server.listen(port, host), "listening").catch((error: NodeJS.ErrnoException) => {
    throw new Refusal(
      "unavailable",
      error.code === "EADDRINUSE"
        ? `Port ${port} is in use. Set PORT to another.`
        : `Cannot listen on ${host}: ${error.message}`,
    );
  });
  return server;
}

/** A query may hold a sign-in code, and a client test's path its secret. */
const loggablePath = (url: string = ""): string =>
  url
    .replace(/\?.*/s, "")
    .replace(/(\/client-tests\/mcp\/).*/s, "$1…")
    .slice(0, 200);

function logWhenDone(request: IncomingMessage, response: ServerResponse): void {
  const [started, path] = [performance.now(), loggablePath(request.url)];
  response.once("close", () => {
    const { statusCode: status } = response;
    const ms = Math.round(performance.now() - started);
    const entry = { method: request.method, path, status, ms, address: request.headers["x-forwarded-for"] };
    log[status >= 400 ? "info" : "debug"](entry, "Request");
  });
}

/** Returns the step that lets requests in. */
export async function prepareDashboard(server: Server, dev: boolean): Promise<() => void> {
  const { HOST, PORT, ERAWATCH_HOME, ERAWATCH_PROXIES } = settings();
  const isBehindTls = publicUrl().startsWith("https:");
  const exposure = { dev, isBehindTls, proxies: ERAWATCH_PROXIES ?? Number(isBehindTls) };
  const app = next({ dev, dir: ERAWATCH_HOME, hostname: HOST, port: PORT, httpServer: server });
  await app.prepare();
  const handle = app.getRequestHandler();
  return () =>
    server.removeAllListeners("request").on("request", (request, response) => {
      secure(request, response, exposure);
      // Compressing for a reader on this machine takes longer than sending the bytes.
      if (LOOPBACK.has(String(request.headers["x-forwarded-for"]))) delete request.headers["accept-encoding"];
      restoreContentLength(response);
      logWhenDone(request, response);
      return handle(request, response);
    });
}

/** Takes no new connection, and lets the requests in hand finish. */
export async function drain(server: Server): Promise<void> {
  // A connection that is kept alive becomes idle only once its request is answered.
  using _sweep = setInterval(() => server.closeIdleConnections(), 50);
  using _limit = setTimeout(() => server.closeAllConnections(), REQUESTS_MAY_FINISH_IN);
  await new Promise((resolve) => server.close(resolve));
}
