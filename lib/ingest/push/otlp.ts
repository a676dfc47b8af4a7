import type { Dialect, Parsed } from "@/lib/base/contract";
import { Refusal } from "@/lib/base/errors";
import { gatewayId } from "@/lib/gateways/schemas";
import { whole } from "../envelopes/decompress";
import { encodeReply, type OtlpSignal } from "../envelopes/otlp-protobuf";
import { MAX_OTLP_BYTES } from "../limits";
import type { IngestActor } from "../rules";
import type { pushTraces } from "../schemas";
import { admit, receive } from "./push";

const PROTOBUF = "application/x-protobuf";
const REJECTED: Record<OtlpSignal, string> = { traces: "rejectedSpans", logs: "rejectedLogRecords" };
/** The codes of google.rpc.Status. Any other refusal is an invalid argument. */
const [STATUS_CODES, INVALID_ARGUMENT]: [Record<number, number>, number] = [{ 401: 16, 403: 7, 413: 8, 503: 14 }, 3];

const mediaTypeOf = ({ headers }: Request): string | undefined =>
  headers.get("content-type")?.split(";")[0]?.trim().toLowerCase();

const inProtobuf = (status: number, bytes: Uint8Array): Response =>
  new Response(new Uint8Array(bytes), { status, headers: { "content-type": PROTOBUF } });

export const OTLP: Dialect = {
  refuse(status, message, request) {
    const body = { code: STATUS_CODES[status] ?? INVALID_ARGUMENT, message };
    return mediaTypeOf(request) === PROTOBUF
      ? inProtobuf(status, encodeReply("Status", body))
      : Response.json(body, { status });
  },
};

export function receiveOtlp(
  signal: OtlpSignal,
  actor: IngestActor,
  request: Request,
  { body, query }: Parsed<typeof pushTraces>,
): Promise<Response> {
  const isProtobuf = mediaTypeOf(request) === PROTOBUF;
  if (!isProtobuf && mediaTypeOf(request) !== "application/json")
    throw new Refusal("unsupported", `Send OTLP as ${PROTOBUF} or application/json.`);
  if (!/^(gzip|identity)?$/i.test(request.headers.get("content-encoding") ?? ""))
    throw new Refusal("unsupported", "Compress with gzip, or not at all.");
  const named = gatewayId.optional().safeParse(request.headers.get("x-erawatch-gateway") || query.gateway);
  if (named.error) throw new Refusal("invalid", `x-erawatch-gateway ${named.error.issues[0]?.message}`);

  return admit(whole(body), MAX_OTLP_BYTES, async (bytes) => {
    const push = { actor, via: "otlp", gateway: named.data, wait: query.wait } as const;
    const { rejected, problems } = await receive(push, [{ bytes, otlp: { signal, isProtobuf } }]);
    const errorMessage = problems[0]?.reason;
    if (isProtobuf)
      return inProtobuf(200, encodeReply("Response", rejected ? { partialSuccess: { rejected, errorMessage } } : {}));
    return Response.json(rejected ? { partialSuccess: { [REJECTED[signal]]: String(rejected), errorMessage } } : {});
  });
}
