import { createHash, createPublicKey, type KeyObject } from "node:crypto";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { type Entry, openPromise, type ZipFile } from "yauzl";
import { ChainCheck } from "@/lib/audit/entry";
import { itemAt } from "@/lib/base/collections";
import { isRefusal, messageOf, Refusal } from "@/lib/base/errors";
import { envelopeSchema, unseal } from "./dsse";
import { AUDIT_FILE, MANIFEST_FILE, type Manifest, manifestSchema, PAYLOAD_TYPE } from "./manifest";

const MAX_MANIFEST_BYTES = 64 * 1024 * 1024;
/** At most this much follows the data of a file. */
const DATA_DESCRIPTOR_BYTES = 24;

export type Verification =
  { intact: true; files: number; bundle: Manifest["predicate"] } | { intact: false; fault: string };

const broken = (fault: string): Refusal => new Refusal("unreadable", fault);
/** Names in a bundle that is not yet trusted must not reach a terminal as they are. */
const quoted = (name: string): string => JSON.stringify(name.slice(0, 200));

function publicKeyIn(pem: string): KeyObject {
  try {
    const key = createPublicKey(pem);
    if (key.asymmetricKeyType === "ed25519") return key;
  } catch {}
  throw new Refusal("invalid", "The key is no Ed25519 public key in PEM form.");
}

async function filesIn(zip: ZipFile): Promise<Entry[]> {
  const files: Entry[] = [];
  let end = 0;
  for await (const entry of zip.eachEntry()) {
    // Some tools unpack by the local headers, so those must show the same files as the directory does.
    const local = await zip.readLocalFileHeaderPromise(entry);
    const unlisted = entry.relativeOffsetOfLocalHeader - end;
    if (!local.fileName.equals(entry.fileNameRaw) || unlisted < 0 || unlisted > (end ? DATA_DESCRIPTOR_BYTES : 0))
      throw broken(`The ZIP's directory and its content disagree at ${quoted(entry.fileName)}.`);
    end = local.fileDataStart + entry.compressedSize;
    if (!entry.fileName.endsWith("/") || entry.uncompressedSize > 0) files.push(entry);
  }
  return files;
}

async function manifestOf(zip: ZipFile, files: Entry[], key: KeyObject): Promise<Manifest> {
  const entry = files.find(({ fileName }) => fileName === MANIFEST_FILE);
  if (!entry) throw broken(`${MANIFEST_FILE} is missing.`);
  if (entry.uncompressedSize > MAX_MANIFEST_BYTES) throw broken(`${MANIFEST_FILE} is too large to be a manifest.`);
  const envelope = envelopeSchema.safeParse(await json(await zip.openReadStreamPromise(entry)).catch(() => null)).data;
  if (envelope?.payloadType !== PAYLOAD_TYPE) throw broken(`${MANIFEST_FILE} is no DSSE envelope of a manifest.`);
  const payload = unseal(envelope, key);
  if (!payload) throw broken("The signature does not match: the manifest was edited, or another key signed it.");
  const manifest = manifestSchema.safeParse(JSON.parse(payload.toString())).data;
  if (!manifest) throw broken("This key signed it, but it is no bundle that this version of Erawatch knows.");
  return manifest;
}

function requireSameFiles(found: string[], signed: string[]): void {
  const [foundSet, signedSet] = [new Set(found), new Set(signed)];
  const added = found.find((name) => !signedSet.has(name));
  const removed = signed.find((name) => !foundSet.has(name));
  if (added !== undefined) throw broken(`${quoted(added)} was added.`);
  if (removed !== undefined) throw broken(`${quoted(removed)} was removed.`);
  if (found.length !== signed.length) throw broken("A file is there twice.");
  if (found.some((name, i) => name !== signed[i])) throw broken("The files are not in the order that was signed.");
}

async function requireSameContent(zip: ZipFile, entry: Entry, signed: Manifest["subject"][number]): Promise<void> {
  const edited = broken(`${quoted(signed.name)} was edited.`);
  // The reader stops at the size that the directory states, so no more than the signed size is ever unpacked.
  if (entry.uncompressedSize !== signed.annotations.size) throw edited;
  const hash = createHash("sha256");
  for await (const chunk of await zip.openReadStreamPromise(entry)) hash.update(chunk);
  if (hash.digest("hex") !== signed.digest.sha256) throw edited;
}

async function requireChain(zip: ZipFile, entry: Entry): Promise<void> {
  const check = new ChainCheck();
  for await (const line of createInterface({ input: await zip.openReadStreamPromise(entry) }))
    check.add(JSON.parse(line));
  if (check.brokenAt !== null)
    throw broken(`The audit log's chain was broken at entry ${check.brokenAt} before it was exported.`);
}

/** Needs nothing but the file, and a public key that came by another way. */
export async function verifyBundle(path: string, pem: string): Promise<Verification> {
  const key = publicKeyIn(pem);
  let zip: ZipFile | undefined;
  try {
    zip = await openPromise(path, { autoClose: false, strictFileNames: true });
    const files = await filesIn(zip);
    const { subject, predicate } = await manifestOf(zip, files, key);
    requireSameFiles(
      files.map(({ fileName }) => fileName),
      [...subject.map(({ name }) => name), MANIFEST_FILE],
    );
    for (const [i, signed] of subject.entries()) {
      await requireSameContent(zip, itemAt(files, i), signed);
      if (signed.name === AUDIT_FILE) await requireChain(zip, itemAt(files, i));
    }
    return { intact: true, files: subject.length, bundle: predicate };
  } catch (error) {
    if (error instanceof Error && "syscall" in error)
      throw new Refusal("invalid", `Cannot read ${path}: ${error.message}`);
    return {
      intact: false,
      fault: isRefusal(error) ? error.message : `It is no whole ZIP file. ${quoted(messageOf(error))}`,
    };
  } finally {
    zip?.close();
  }
}
