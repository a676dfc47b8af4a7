import { z } from "zod";
import type { Dialect, Parsed } from "@/lib/base/contract";
import { Refusal } from "@/lib/base/errors";
import { gatewayId } from "@/lib/gateways/schemas";
import { type Bytes, Decompressor, isGzip, whole } from "../envelopes/decompress";
import { frame } from "../envelopes/split";
import { text } from "../formats/values";
import { MAX_FIREHOSE_BYTES } from "../limits";
import type { IngestActor } from "../rules";
import type { pushFirehose } from "../schemas";
import { admit, receive } from "./push";

const delivery = z.object({
  requestId: z.string().max(1000).optional(),
  records: z.array(z.object({ data: z.string() })),
});
const commonAttributes = z.object({ commonAttributes: z.object({ gateway: gatewayId.optional() }).default({}) });

const NEWLINE = Buffer.from("\n");

function parseJson<Schema extends z.ZodType>(schema: Schema, json: string, what: string): z.output<Schema> {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    throw new Refusal("invalid", `${what} is not valid JSON.`);
  }
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  throw new Refusal("invalid", `${what} has a wrong ${error.issues[0]?.path.join(".")}: ${error.issues[0]?.message}`);
}

/** A record is lines of text, or the gzip that a CloudWatch subscription writes. */
async function* contentsOf(records: { data: string }[]): Bytes {
  let isDamaged = false;
  const decompressor = new Decompressor(() => {
    isDamaged = true;
  });
  for (const { data } of records) {
    const bytes = Buffer.from(data, "base64");
    if (isGzip(bytes)) yield* decompressor.open([bytes]);
    else yield bytes;
    // The reader rejects it as the damaged gzip that it is, and goes on.
    if (isDamaged) yield Buffer.from("\nH4sIA");
    isDamaged = false;
    yield NEWLINE;
  }
}

/** Firehose takes a reply that is compressed, or has no length, for a failure. */
function reply(status: number, requestId: string | null | undefined, errorMessage?: string): Response {
  const body = Buffer.from(JSON.stringify({ requestId: requestId ?? "", timestamp: Date.now(), errorMessage }));
  const headers = {
    "content-type": "application/json",
    "content-length": `${body.length}`,
    "cache-control": "no-transform",
  };
  return new Response(body, { status, headers });
}

export const FIREHOSE: Dialect = {
  tokenHeader: "x-amz-firehose-access-key",
  // A 413 makes Firehose discard the batch. With any other status it ends in the stream's backup bucket.
  refuse: (status, message, { headers }) =>
    reply(status === 413 ? 400 : status, headers.get("x-amz-firehose-request-id"), message),
};

export function receiveFirehose(
  actor: IngestActor,
  { headers }: Request,
  { body, query }: Parsed<typeof pushFirehose>,
): Promise<Response> {
  const attributes = headers.get("x-amz-firehose-common-attributes") || "{}";
  const gateway =
    query.gateway ??
    parseJson(commonAttributes, attributes, "X-Amz-Firehose-Common-Attributes").commonAttributes.gateway;
  const name = text(headers.get("x-amz-firehose-source-arn")?.split("/").at(-1));

  return admit(whole(body), MAX_FIREHOSE_BYTES, async (json) => {
    const { requestId, records } = parseJson(delivery, json.toString(), "The body");
    const receipt = await receive(
      { actor, via: "firehose", name, gateway, wait: query.wait },
      frame(contentsOf(records)),
    );
    // Most likely the stream is set up wrongly. Refusing has Firehose keep the records, and show the reason.
    if (receipt.rejected > 0 && receipt.rejected === receipt.records)
      throw new Refusal("invalid", `No record could be read. ${receipt.problems[0]?.reason}`);
    return reply(200, requestId ?? headers.get("x-amz-firehose-request-id"));
  });
}
