import { createHash, type KeyObject } from "node:crypto";
import { Readable } from "node:stream";
import { ZipFile } from "yazl";
import { keyIdOf } from "@/lib/audit/signing-key";
import { seal } from "./dsse";
import { BUNDLE_FORMAT, MANIFEST_FILE, type Manifest, PAYLOAD_TYPE, STATEMENT_TYPE } from "./manifest";

type Chunk = string | Uint8Array;

/** Its content is asked for only when the files before it have been written. */
export type Item = [name: string, content: () => AsyncIterable<Chunk> | Iterable<Chunk>];

/** Streams the files, and after them a signed manifest of what was written. */
export function signedZip(
  items: Item[],
  describe: () => Manifest["predicate"],
  { key, pem }: { key: KeyObject; pem: string },
): Readable {
  const zip = new ZipFile();
  const output = zip.outputStream as Readable;
  const subject: Manifest["subject"] = [];

  async function* measured([name, content]: Item): AsyncIterable<Uint8Array> {
    const hash = createHash("sha256");
    let size = 0;
    for await (const chunk of content()) {
      const bytes = typeof chunk === "string" ? Buffer.from(chunk) : chunk;
      hash.update(bytes);
      size += bytes.length;
      yield bytes;
    }
    subject.push({ name, digest: { sha256: hash.digest("hex") }, annotations: { size } });
  }

  function* manifest(): Iterable<string> {
    const statement: Manifest = { _type: STATEMENT_TYPE, subject, predicateType: BUNDLE_FORMAT, predicate: describe() };
    yield JSON.stringify(seal(PAYLOAD_TYPE, Buffer.from(JSON.stringify(statement)), key, keyIdOf(pem)), null, 2);
  }

  function add(name: string, chunks: () => AsyncIterable<Chunk> | Iterable<Chunk>): void {
    zip.addReadStreamLazy(name, { compressionLevel: 3 }, (done) => {
      // A download that breaks off is cut before the directory, so it never looks whole.
      const stream = Readable.from(chunks(), { objectMode: false }).on("error", (error) => output.destroy(error));
      done(null, stream);
    });
  }
  zip.on("error", (error) => output.destroy(error));
  for (const item of items) add(item[0], () => measured(item));
  add(MANIFEST_FILE, manifest);
  zip.end();
  return output;
}
