import { Refusal } from "@/lib/base/errors";
import { csvPieces, findLogCsvHeader } from "./csv";
import { type Bytes, Decompressor, peek } from "./decompress";
import { Framer, type Pieces } from "./framer";
import { describeBinary } from "./lookalikes";

const BATCH_BYTES = 4_000_000;
const HEAD_BYTES = 16 * 1024;

/** Cuts a file of any size into batches that can be parsed independently. */
export async function* split(
  source: Bytes,
  onDamage: () => void,
  batchBytes: number = BATCH_BYTES,
): AsyncGenerator<Pieces> {
  const { head, bytes } = await peek(new Decompressor(onDamage).open(source), HEAD_BYTES);
  const binary = await describeBinary(head);
  if (binary) throw new Refusal("unreadable", binary);

  const header = findLogCsvHeader(head.subarray(0, HEAD_BYTES));
  yield* header ? csvPieces(bytes, header, batchBytes) : frame(bytes, batchBytes);
}

/** The same for what is known to be uncompressed log text. */
export async function* frame(bytes: Bytes, batchBytes: number = BATCH_BYTES): AsyncGenerator<Pieces> {
  const framer = new Framer(true);
  let chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of bytes) {
    for (let at = 0; at < chunk.length; at += batchBytes) {
      const part = chunk.subarray(at, at + batchBytes);
      chunks.push(part);
      size += part.length;
      if (size < batchBytes) continue;
      yield framer.push(chunks, false);
      [chunks, size] = [[], 0];
    }
  }
  yield framer.push(chunks, true);
}
