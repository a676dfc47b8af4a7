import { Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { Refusal } from "@/lib/base/errors";
import { EXPANSION_ALLOWANCE, MAX_EXPANSION, MAX_LAYERS } from "../limits";

export type Bytes = AsyncIterable<Uint8Array>;

export const isGzip = (bytes: Uint8Array): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

/** The first `size` bytes or so, and the stream from its start. */
export async function peek(source: Bytes, size: number): Promise<{ head: Buffer; bytes: Bytes }> {
  const iterator = source[Symbol.asyncIterator]();
  const taken: Uint8Array[] = [];
  for (let length = 0; length < size;) {
    const next = await iterator.next();
    if (next.done) break;
    taken.push(next.value);
    length += next.value.length;
  }
  const head = Buffer.concat(taken);
  async function* replay(): Bytes {
    yield head;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return { head, bytes: replay() };
}

/** Ends early where the data is damaged, so that what came before is kept. */
async function* gunzip(compressed: Bytes, onDamage: () => void): Bytes {
  const input = Readable.from(compressed, { objectMode: false });
  const output = createGunzip({ chunkSize: 128 * 1024 });
  // A stream that fails drops what it has buffered, so the end is made clean and the failure noted aside.
  const destroy = output.destroy.bind(output);
  output.destroy = (error?: NodeJS.ErrnoException) => {
    if (!error?.code?.startsWith("Z_")) return destroy(error);
    onDamage();
    output.push(null);
    return output;
  };
  input.on("error", destroy).pipe(output);
  try {
    yield* output;
  } finally {
    input.destroy();
  }
}

/** Opens every layer and member of gzip, if there is any. All that one of these opens shares the limit on expansion. */
export class Decompressor {
  private received = 0;
  private expanded = 0;

  /** @param onDamage Called where the data is cut short or damaged. What came before is kept. */
  constructor(private readonly onDamage: () => void) {}

  async *open(source: Bytes | Uint8Array[]): Bytes {
    let { head, bytes } = await peek(this.counted(source), 2);
    for (let layers = 1; isGzip(head); layers++) {
      if (layers > MAX_LAYERS)
        throw new Refusal("tooLarge", `The file is compressed more than ${MAX_LAYERS} times over.`);
      ({ head, bytes } = await peek(this.limited(gunzip(bytes, this.onDamage)), 2));
    }
    yield* bytes;
  }

  private async *counted(source: Bytes | Uint8Array[]): Bytes {
    for await (const chunk of source) {
      this.received += chunk.length;
      yield chunk;
    }
  }

  private async *limited(layer: Bytes): Bytes {
    for await (const chunk of layer) {
      this.expanded += chunk.length;
      if (this.expanded > EXPANSION_ALLOWANCE + MAX_EXPANSION * this.received) {
        throw new Refusal(
          "tooLarge",
          `The file expands to more than ${MAX_EXPANSION} times its size, which no log does.`,
        );
      }
      yield chunk;
    }
  }
}

/** For a body that is of no use in part. */
export async function* whole(source: Bytes): Bytes {
  let isDamaged = false;
  yield* new Decompressor(() => {
    isDamaged = true;
  }).open(source);
  if (isDamaged) throw new Refusal("invalid", "The gzip data is cut short or damaged.");
}
