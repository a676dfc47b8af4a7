import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join, sep } from "node:path";
import pMap from "p-map";
import { messageOf, Refusal } from "@/lib/base/errors";
import type { Bytes } from "@/lib/ingest/envelopes/decompress";

export const STANDARD_INPUT = "-";
const LARGEST_CHUNK = 1_000_000;
const SMALLEST_CHUNK = 64 * 1024;

export interface Input {
  path: string;
  size: number;
  /** Found in a folder rather than asked for. */
  incidental: boolean;
}

/** The file, or all in the folder but the hidden ones. */
export async function inputsAt(path: string): Promise<Input[]> {
  if (path === STANDARD_INPUT) return [{ path, size: 0, incidental: false }];
  const found = await stat(path).catch(() => {
    throw new Refusal("notFound", `There is no file or folder ${path}.`);
  });
  if (!found.isDirectory()) return [{ path, size: found.size, incidental: false }];

  async function inputsNamed(name: string): Promise<Input[]> {
    const entry = await stat(join(path, name)).catch(() => undefined);
    return entry?.isFile() ? [{ path: join(path, name), size: entry.size, incidental: true }] : [];
  }
  const names = await readdir(path, { recursive: true });
  const visible = names.filter((name) => !name.split(sep).some((part) => part.startsWith(".")));
  return (await pMap(visible.sort(), inputsNamed, { concurrency: 16 })).flat();
}

export async function* open({ path, size }: Input, onRead: (bytes: number) => void): Bytes {
  // Each read takes this much memory, however little it brings.
  const highWaterMark = Math.min(Math.max(size, SMALLEST_CHUNK), LARGEST_CHUNK);
  try {
    for await (const chunk of path === STANDARD_INPUT ? process.stdin : createReadStream(path, { highWaterMark })) {
      onRead(chunk.length);
      yield chunk;
    }
  } catch (error) {
    throw new Refusal("unreadable", `It cannot be read: ${messageOf(error)}`);
  }
}
