import { isRefusal, Refusal } from "@/lib/base/errors";
import { hourOf } from "@/lib/base/time";
import { fromColumns } from "@/lib/traffic/blocks/codec";
import type { Sighting } from "@/lib/traffic/sighting";
import type { Bytes } from "./envelopes/decompress";
import { split } from "./envelopes/split";
import { requestIdFrom } from "./formats/request-id";
import { MAX_LEADING_STRANGERS } from "./limits";
import type { Batch, ParsedPieces } from "./parse-pieces";
import { PARSER_THREADS, parseOnThread } from "./parser-pool";
import { addReceipt, emptyReceipt, type Receipt } from "./receipt";
import type { Rules } from "./schemas";

export interface ReadOptions extends Partial<Rules> {
  /** Reading waits for it, so a slow store slows the file down rather than filling memory. */
  keep(gateway: string, sightings: Sighting[]): Promise<void>;
  /** Filled in as reading goes, so that it says what was kept even if the file fails halfway. */
  receipt?: Receipt;
}

/** Gives a record without an id one from its content and its rank among identical records of the file. */
class Ranks {
  private readonly byHour = new Map<number, Map<number, number>>();

  identify(sighting: Sighting): Sighting {
    const seen = this.byHour.getOrInsertComputed(hourOf(sighting.time), () => new Map());
    const content = Number.parseInt(sighting.requestId.slice(0, 13), 16);
    const rank = seen.get(content) ?? 0;
    seen.set(content, rank + 1);
    return { ...sighting, requestId: requestIdFrom(`${sighting.requestId} ${rank}`) };
  }
}

type Read = Omit<ParsedPieces, "found" | "refusal">;

/** Parses on several threads and keeps what they find, in order. `onProgress` may throw to end it. */
export async function readBatches(
  batches: AsyncIterable<Batch> | Batch[],
  { keep, receipt = emptyReceipt(), ...rules }: ReadOptions,
  onProgress?: (read: Read) => void,
): Promise<Read> {
  const ranks = new Ranks();
  const parsing: Promise<ParsedPieces>[] = [];
  const read: Read = { receipt, recognised: 0, services: new Map() };

  async function collectOldest(): Promise<void> {
    const parsed = await parsing.shift();
    if (!parsed) return;
    if (parsed.refusal) throw new Refusal("invalid", parsed.refusal);
    for (const { gateway, identified, anonymous } of parsed.found) {
      await keep(gateway, [
        ...fromColumns(identified),
        ...fromColumns(anonymous).map((sighting) => ranks.identify(sighting)),
      ]);
    }
    for (const problem of parsed.receipt.problems) problem.record += receipt.records;
    addReceipt(receipt, parsed.receipt);
    for (const [gateway, services] of parsed.services) read.services.set(gateway, services);
    read.recognised += parsed.recognised;
    read.lookalike ??= parsed.lookalike;
    onProgress?.(read);
  }

  for await (const batch of batches) {
    if ("spans" in batch && batch.spans.length === 0) continue;
    const parsed = parseOnThread({ ...batch, ...rules });
    // A failure is reported when its turn comes, or not at all if an earlier one ends the file.
    parsed.catch(() => {});
    if (parsing.push(parsed) > PARSER_THREADS + 1) await collectOldest();
  }
  while (parsing.length > 0) await collectOldest();
  return read;
}

function unknownFormat({ lookalike, receipt: { problems } }: Read): Refusal {
  const [first] = problems;
  return new Refusal(
    "unreadable",
    lookalike ? `This looks like ${lookalike}` : `No record could be read. Line ${first?.line}: ${first?.reason}`,
  );
}

/** Reads a file of any size, in any envelope and mix of formats, in bounded memory. Refuses one of no known format. */
export async function readFile(bytes: Bytes, options: ReadOptions): Promise<Receipt> {
  let damaged = false;
  const read = await readBatches(
    split(bytes, () => (damaged = true)),
    options,
    (soFar) => {
      if (soFar.recognised === 0 && soFar.receipt.records > MAX_LEADING_STRANGERS) throw unknownFormat(soFar);
    },
  );
  const { receipt, recognised } = read;

  if (damaged) {
    const reason = "The gzip data is cut short or damaged here. Whatever followed is missing.";
    if (recognised === 0)
      throw new Refusal("unreadable", "The gzip data is cut short or damaged. Download the file again.");
    addReceipt(receipt, {
      ...emptyReceipt(),
      records: 1,
      rejected: 1,
      problems: [{ record: receipt.records + 1, line: 0, reason }],
    });
  }
  if (recognised === 0 && read.lookalike !== undefined) throw unknownFormat(read);
  return receipt;
}

/** For one file among many, whose fault holds up no other. Returns that fault, if there is one. */
export const readFileOrSayWhy = (bytes: Bytes, options: ReadOptions): Promise<Refusal | undefined> =>
  readFile(bytes, options).then(
    () => undefined,
    (error: unknown) =>
      isRefusal(error) && ["unreadable", "tooLarge"].includes(error.code) ? error : Promise.reject(error),
  );
