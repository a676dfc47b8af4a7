import { gzipSync } from "node:zlib";
import { issueToken } from "@/lib/access/tokens";
import { listen } from "@/lib/simulator/listen";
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
export const serveRoutes = (...handlers) =>
  listen(0, (request) =>
    handlers.find(({ contract }) => contract.path === new URL(request.url).pathname)(request, {
      params: Promise.resolve({}),
    }),
  );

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
