import { getOrCreate } from "@/lib/base/collections";
import { sha256 } from "@/lib/base/digest";
import { iso } from "@/lib/base/time";
import { toColumns } from "@/lib/traffic/blocks/codec";
import type { Columns } from "@/lib/traffic/blocks/schemas";
import { mergeSightings, type Sighting } from "@/lib/traffic/sighting";
import { OVERSIZED, type Pieces } from "./envelopes/framer";
import { describeStranger } from "./envelopes/lookalikes";
import { type RecordSink, TOO_LARGE, unwrapText } from "./envelopes/unwrap";
import { gatewayUpdateIn } from "./formats/cloudtrail";
import { type Format, sightingOf } from "./formats/format";
import { BadRecord, type Json } from "./formats/values";
import { MAX_PROBLEMS } from "./limits";
import { emptyReceipt, type Receipt } from "./receipt";

export interface ParseTask extends Pieces {
  /** For records that name none. */
  gateway?: string;
}

export interface ParsedPieces {
  receipt: Receipt;
  /** Records of a known format, readable or not. */
  recognised: number;
  /** What the first record of no known format looks like. */
  lookalike?: string;
  /** Per gateway. Sightings of records without an id come apart, with the hash of their content in its place. */
  found: { gateway: string; identified: Columns; anonymous: Columns }[];
}

/** Lines of one request mostly stand together, so merging them here leaves a quarter as much to store. */
const MERGE_WITHIN = 15 * 60_000;

class Collector implements RecordSink {
  readonly receipt: Receipt = emptyReceipt();
  line = 0;
  private recognised = 0;
  private lookalike: string | undefined;
  private first = Number.POSITIVE_INFINITY;
  private last = 0;
  private readonly byGateway = new Map<
    string,
    { open: Map<string, Sighting>; closed: Sighting[]; anonymous: Sighting[] }
  >();

  constructor(private readonly defaultGateway: string | undefined) {}

  known(record: Json, format: Format): void {
    this.recognised++;
    try {
      const reading = format.read(record);
      if (reading === undefined) {
        const update = gatewayUpdateIn(record);
        if (update) this.receipt.gatewayUpdates.push(update);
        return this.skipped();
      }
      const { gateway = this.defaultGateway, requestId, time, facts } = reading;
      if (gateway === undefined) throw new BadRecord("It names no gateway. Say which gateway the file belongs to.");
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
      // Anything else comes of a value whose type no source writes, and may quote it.
      this.broken(error instanceof BadRecord ? error.reason : "One of its fields has an unexpected type.");
    }
  }

  private keep(gateway: string, sighting: Sighting, isAnonymous: boolean): void {
    const { open, closed, anonymous } = getOrCreate(this.byGateway, gateway, () => ({
      open: new Map(),
      closed: [],
      anonymous: [],
    }));
    const earlier = isAnonymous ? undefined : open.get(sighting.requestId);
    if (isAnonymous) anonymous.push(sighting);
    else if (earlier === undefined) open.set(sighting.requestId, sighting);
    else if (Math.abs(earlier.time - sighting.time) > MERGE_WITHIN) closed.push(sighting);
    else open.set(sighting.requestId, mergeSightings(earlier, sighting));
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
    const found = [...this.byGateway].map(([gateway, { open, closed, anonymous }]) => ({
      gateway,
      identified: toColumns([...open.values(), ...closed]),
      anonymous: toColumns(anonymous),
    }));
    return { receipt, recognised, lookalike, found };
  }
}

/** Pure, and the entry point of the parsing threads. Nothing of a body or a rejected line comes out of it. */
export default function parsePieces({ bytes, spans, gateway }: ParseTask): ParsedPieces {
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const collector = new Collector(gateway);
  for (let i = 0; i < spans.length; i += 3) {
    collector.line = spans[i + 2] ?? 0;
    if (spans[i] === OVERSIZED) collector.broken(TOO_LARGE);
    else unwrapText(text.toString("utf8", spans[i], spans[i + 1]), collector);
  }
  return collector.result();
}
