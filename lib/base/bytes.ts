import { Refusal } from "./errors";

/** Passes a stream on, and refuses it once it is past the limit. */
export async function* limited(
  body: AsyncIterable<Uint8Array>,
  maxBytes: number,
  what: string,
): AsyncIterable<Uint8Array> {
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > maxBytes) throw new Refusal("tooLarge", `The ${what} is larger than ${maxBytes / 1024} KiB.`);
    yield chunk;
  }
}
