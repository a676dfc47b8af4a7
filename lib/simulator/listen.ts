import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { Refusal } from "@/lib/base/errors";

export interface Listening {
  url: string;
  stop(): void;
}

/** Serves on loopback. `Response.error()` drops the connection without an answer. */
export async function listen(port: number, handle: (request: Request) => Promise<Response>): Promise<Listening> {
  const server = createServer((incoming, outgoing) => {
    async function fetch(request: Request): Promise<Response> {
      const response = await handle(request);
      if (response.type !== "error") return response;
      incoming.socket.destroy();
      return new Response();
    }
    void toNodeHandler({ fetch })(incoming, outgoing);
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch(() =>
    Promise.reject(new Refusal("unavailable", `Port ${port} is in use.`)),
  );
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: () => server.close().closeAllConnections(),
  };
}
