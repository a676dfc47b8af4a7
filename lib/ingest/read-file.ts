import { getOrCreate } from "@/lib/base/collections";
import { sha256 } from "@/lib/base/digest";
import { Refusal } from "@/lib/base/errors";
import { hourOf } from "@/lib/base/time";
import { fromColumns } from "@/lib/traffic/blocks/codec";
import type { Sighting } from "@/lib/traffic/sighting";
import type { Bytes } from "./envelopes/decompress";
import { split } from "./envelopes/split";
import { MAX_LEADING_STRANGERS } from "./limits";
import type { ParsedPieces } from "./parse-pieces";
import { PARSER_THREADS, parseOnThread } from "./parser-pool";
import { addReceipt, emptyReceipt, type Receipt } from "./receipt";

export interface ReadOptions {
  /** For records that name none. */
  gateway?: string;
  /** Reading waits for it, so a slow store slows the file down rather than filling memory. */
  keep(gateway: string, sightings: Sighting[]): Promise<void>;
  /** Filled in as reading goes, so that it says what was kept even if the file fails halfway. */
  receipt?: Receipt;
}

/** Gives a record without an id one from its content and its rank among identical records of the file. */
class Ranks {
  private readonly byHour = new Map<number, Map<number, number>>();

  identify(sighting: Sighting): Sighting {
    const seen = getOrCreate(this.byHour, hourOf(sighting.time), () => new Map());
    const content = Number.parseInt(sighting.requestId.slice(0, 13), 16);
    const rank = seen.get(content) ?? 0;
    seen.set(content, rank + 1);
    const requestId = sha256(`${sighting.requestId} ${rank}`).replace(
      /^(.{8})(.{4})(.{4})(.{4})(.{12}).*/,
      "$1-$2-$3-$4-$5",
    );
    return { ...sighting, requestId };
  }
}

/** Reads a file of any size, in any envelope and mix of formats, on several threads and in bounded memory. */
export async function readFile(
  bytes: Bytes,
  { gateway, keep, receipt = emptyReceipt() }: ReadOptions,
): Promise<Receipt> {
  const ranks = new Ranks();
  const parsing: Promise<ParsedPieces>[] = [];
  let recognised = 0;
  let lookalike: string | undefined;
  let damaged = false;

  const unknownFormat = (): Refusal =>
    new Refusal(
      "unreadable",
      lookalike
        ? `This looks like ${lookalike}`
        : `No record could be read. Line ${receipt.problems[0]?.line}: ${receipt.problems[0]?.reason}`,
    );

  async function collectOldest(): Promise<void> {
    const parsed = await parsing.shift();
    if (!parsed) return;
    for (const { gateway, identified, anonymous } of parsed.found) {
      await keep(gateway, [
        ...fromColumns(identified),
        ...fromColumns(anonymous).map((sighting) => ranks.identify(sighting)),
      ]);
    }
    for (const problem of parsed.receipt.problems) problem.record += receipt.records;
    addReceipt(receipt, parsed.receipt);
    recognised += parsed.recognised;
    lookalike ??= parsed.lookalike;
    if (recognised === 0 && receipt.records > MAX_LEADING_STRANGERS) throw unknownFormat();
  }

  for await (const pieces of split(bytes, () => (damaged = true))) {
    if (pieces.spans.length === 0) continue;
    const parsed = parseOnThread({ ...pieces, gateway });
    // A failure is reported when its turn comes, or not at all if an earlier one ends the file.
    parsed.catch(() => {});
    if (parsing.push(parsed) > PARSER_THREADS + 1) await collectOldest();
  }
  while (parsing.length > 0) await collectOldest();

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
  if (recognised === 0 && lookalike !== undefined) throw unknownFormat();
  return receipt;
}
