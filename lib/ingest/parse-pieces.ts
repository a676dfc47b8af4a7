import { sha256 } from "@/lib/base/digest";
import { iso } from "@/lib/base/time";
import { toColumns } from "@/lib/traffic/blocks/codec";
import type { Columns } from "@/lib/traffic/blocks/schemas";
import type { Sighting } from "@/lib/traffic/sighting";
import { OVERSIZED, type Pieces } from "./envelopes/framer";
import { describeStranger } from "./envelopes/lookalikes";
import { unwrapOtlp } from "./envelopes/otlp";
import { decodeExport, type OtlpSignal } from "./envelopes/otlp-protobuf";
import type { RecordSink } from "./envelopes/sink";
import { TOO_LARGE, unwrap, unwrapText } from "./envelopes/unwrap";
import { formatOf } from "./formats";
import { accessLog } from "./formats/access/access-log";
import { gatewayUpdateIn } from "./formats/cloudtrail";
import { type Format, sightingOf } from "./formats/format";
import { BadRecord, isObject, type Json } from "./formats/values";
import { MAX_PROBLEMS } from "./limits";
import { Merger } from "./merger";
import { emptyReceipt, type Receipt } from "./receipt";
import type { Rules } from "./schemas";

/** Pieces of a file, or the whole body of an OTLP request. */
export type Batch = Pieces | { bytes: Uint8Array; otlp: { signal: OtlpSignal; isProtobuf: boolean } };
export type ParseTask = Batch & Partial<Rules>;

export interface ParsedPieces {
  receipt: Receipt;
  /** Records of a known format, readable or not. */
  recognised: number;
  /** What the first record of no known format looks like. */
  lookalike?: string;
  /** Why the batch as a whole cannot be read. */
  refusal?: string;
  /** Per gateway, the OTLP services that spoke of it. */
  services: Map<string, string[]>;
  /** Per gateway. Sightings of records without an id come apart, with the hash of their content in its place. */
  found: { gateway: string; identified: Columns; anonymous: Columns }[];
}

const MAX_SERVICES = 100;

/** Any other error comes of a value whose type no source writes, and may quote it. */
const reasonFor = (error: unknown): string =>
  error instanceof BadRecord ? error.reason : "One of its fields has an unexpected type.";

interface Found {
  identified: Merger;
  anonymous: Sighting[];
}
const nothingFound = (): Found => ({ identified: new Merger(), anonymous: [] });

class Collector implements RecordSink {
  readonly receipt: Receipt = emptyReceipt();
  line = 0;
  resource: RecordSink["resource"];
  private readonly services = new Map<string, string[]>();
  private readonly mapped = new Map<string | undefined, Format>();
  private recognised = 0;
  private lookalike: string | undefined;
  private first = Number.POSITIVE_INFINITY;
  private last = 0;
  private readonly byGateway = new Map<string, Found>();

  constructor(private readonly rules: Partial<Rules>) {
    for (const { gateway, mapping } of rules.settings ?? []) if (mapping) this.mapped.set(gateway, accessLog(mapping));
  }

  get gateway(): string | undefined {
    return this.rules.gateway ?? this.resource?.gateway ?? this.rules.onlyGateway ?? this.resource?.service;
  }

  formatOf(record: Json): Format | undefined {
    const mapped = this.mapped.get(this.gateway);
    return mapped?.recognises(record) ? mapped : formatOf(record);
  }

  trustsVersionOf(service: string = ""): boolean {
    return !this.rules.settings?.find(({ gateway }) => gateway === this.gateway)?.untrustedServices.includes(service);
  }

  heardFrom(service: string): void {
    const heard = this.services.getOrInsertComputed(this.gateway ?? "", () => []);
    if (heard.length < MAX_SERVICES && !heard.includes(service)) heard.push(service);
  }

  private isAllowed(gateway: string): boolean {
    return gateway === (this.rules.onlyGateway ?? gateway);
  }

  known(record: Json, format: Format): void {
    this.recognised++;
    try {
      const reading = format.read(record);
      if (reading === undefined) {
        const update = gatewayUpdateIn(record);
        if (update && this.isAllowed(update.gateway)) this.receipt.gatewayUpdates.push(update);
        return this.skipped();
      }
      const { gateway = this.gateway, requestId, time, facts } = reading;
      if (gateway === undefined) throw new BadRecord("It names no gateway. Say which gateway it belongs to.");
      if (!this.isAllowed(gateway))
        throw new BadRecord(`It is for ${gateway}, and the token is for ${this.rules.onlyGateway} alone.`);
      const id = requestId ?? sha256(JSON.stringify(record));
      this.keep(gateway, sightingOf(reading, id), requestId === undefined);
      // It is kept only to disown the other records of its request.
      if (facts.foreign) return this.skipped();

      const { receipt } = this;
      receipt.records++;
      receipt.accepted++;
      receipt.sources[format.source] = (receipt.sources[format.source] ?? 0) + 1;
      this.first = Math.min(this.first, time);
      this.last = Math.max(this.last, time);
    } catch (error) {
      this.broken(reasonFor(error));
    }
  }

  private keep(gateway: string, sighting: Sighting, isAnonymous: boolean): void {
    const { identified, anonymous } = this.byGateway.getOrInsertComputed(gateway, nothingFound);
    if (isAnonymous) anonymous.push(sighting);
    else identified.add(sighting);
  }

  skipped(): void {
    this.receipt.records++;
    this.receipt.skipped++;
    this.recognised++;
  }

  stranger(record: unknown): void {
    const lookalike = this.receipt.problems.length < MAX_PROBLEMS || !this.lookalike ? describeStranger(record) : "";
    this.lookalike ??= lookalike;
    this.broken(`It looks like ${lookalike}`);
  }

  broken(reason: string): void {
    const { receipt, line } = this;
    receipt.records++;
    receipt.rejected++;
    if (receipt.problems.length < MAX_PROBLEMS) receipt.problems.push({ record: receipt.records, line, reason });
  }

  result(): ParsedPieces {
    const { receipt, recognised, lookalike } = this;
    if (receipt.accepted > 0) Object.assign(receipt, { first: iso(this.first), last: iso(this.last) });
    receipt.gateways = [...this.byGateway.keys()];
    const found = [...this.byGateway].map(([gateway, { identified, anonymous }]) => ({
      gateway,
      identified: toColumns(identified.all()),
      anonymous: toColumns(anonymous),
    }));
    return { receipt, recognised, lookalike, services: this.services, found };
  }
}

function readExport(body: Buffer, signal: OtlpSignal, isProtobuf: boolean, collector: Collector): ParsedPieces {
  try {
    const exported = isProtobuf ? decodeExport(signal, body) : JSON.parse(body.toString() || "{}");
    const groups = signal === "traces" ? "resourceSpans" : "resourceLogs";
    if (!isObject(exported) || !Array.isArray(exported[groups] ?? [])) throw new TypeError();
    unwrapOtlp({ [groups]: exported[groups] }, collector, (content) => unwrap(content, collector, 1));
    return collector.result();
  } catch {
    // The decoder's message may quote the body, so it goes no further.
    const refusal = `The body is not an export of ${signal} in OTLP's ${isProtobuf ? "protobuf" : "JSON"} encoding.`;
    return { ...new Collector({}).result(), refusal };
  }
}

/** Pure, and the entry point of the parsing threads. Nothing of a body or a rejected line comes out of it. */
export default function parsePieces(task: ParseTask): ParsedPieces {
  const text = Buffer.from(task.bytes.buffer, task.bytes.byteOffset, task.bytes.length);
  const collector = new Collector(task);
  if ("otlp" in task) return readExport(text, task.otlp.signal, task.otlp.isProtobuf, collector);
  const { spans } = task;
  for (let i = 0; i < spans.length; i += 3) {
    collector.line = spans[i + 2] ?? 0;
    try {
      if (spans[i] === OVERSIZED) collector.broken(TOO_LARGE);
      else unwrapText(text.toString("utf8", spans[i], spans[i + 1]), collector);
    } catch (error) {
      collector.resource = undefined;
      collector.broken(reasonFor(error));
    }
  }
  return collector.result();
}
