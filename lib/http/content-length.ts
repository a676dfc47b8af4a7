import type { ServerResponse } from "node:http";

// Next drops a route's Content-Length and sends chunks, which Firehose takes for a failure. So it goes by another name.
const CARRIER = "x-erawatch-content-length";

export function carryContentLength(response: Response): Response {
  const length = response.headers.get("content-length");
  if (length !== null) response.headers.set(CARRIER, length);
  return response;
}

/** For each response, before Next gets it. */
export function restoreContentLength(response: ServerResponse): void {
  const writeHead = response.writeHead.bind(response) as (...parts: unknown[]) => ServerResponse;
  response.writeHead = (...parts: unknown[]) => {
    const length = response.getHeader(CARRIER);
    response.removeHeader(CARRIER);
    if (length !== undefined && !response.hasHeader("content-encoding")) response.setHeader("content-length", length);
    return writeHead(...parts);
  };
}
