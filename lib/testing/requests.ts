import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { issueToken } from "@/lib/access/tokens";
import { newUser } from "./people";

export async function ingestToken(gatewayId?) {
  const issued = await issueToken(await newUser("operator"), { name: "sender", scope: "ingest", gatewayId, days: 1 });
  return issued.secret;
}

/** Calls a route's handler as Next would. */
export const post = (handle, headers, body, query = "wait=true", params = {}) =>
  handle(
    new Request(`http://localhost${handle.contract.path}?${query}`, { method: "POST", headers, body, duplex: "half" }),
    {
      params: Promise.resolve(params),
    },
  );

/** Serves route handlers on loopback, for senders that speak HTTP themselves. */
export async function serveRoutes(...handlers) {
  const server = createServer(async (incoming, outgoing) => {
    const [path, query] = incoming.url.split("?");
    const handle = handlers.find(({ contract }) => contract.path === path);
    const response = await post(handle, incoming.headers, Readable.toWeb(incoming), query);
    outgoing
      .writeHead(response.status, Object.fromEntries(response.headers))
      .end(Buffer.from(await response.arrayBuffer()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, stop: () => server.close().closeAllConnections() };
}

export const firehoseBody = (records, requestId = "delivery-1") =>
  JSON.stringify({
    requestId,
    timestamp: Date.now(),
    records: records.map((data) => ({ data: Buffer.from(data).toString("base64") })),
  });

/** What a CloudWatch Logs subscription puts into a stream. */
export const subscriptionOf = (records) =>
  gzipSync(
    JSON.stringify({
      messageType: "DATA_MESSAGE",
      logEvents: records.map((record, i) => ({ id: String(i), timestamp: 0, message: JSON.stringify(record) })),
    }),
  );
