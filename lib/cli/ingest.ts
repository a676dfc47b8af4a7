import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { basename, join, sep } from "node:path";
import { Presets, SingleBar } from "cli-progress";
import { sum } from "@/lib/base/collections";
import { isRefusal, messageOf, Refusal } from "@/lib/base/errors";
import { formatCount, formatMinute, plural } from "@/lib/base/format";
import { Batcher } from "@/lib/ingest/batcher";
import type { Bytes } from "@/lib/ingest/envelopes/decompress";
import { text } from "@/lib/ingest/formats/values";
import { readFile } from "@/lib/ingest/read-file";
import { addReceipt, emptyReceipt, pastRetention, RANGE_NOT_VOUCHED, type Receipt } from "@/lib/ingest/receipt";
import { finishUpload, sendSightings, startUpload } from "@/lib/ingest/schemas";
import { toColumns } from "@/lib/traffic/blocks/codec";
import { SOURCE_KINDS, SOURCE_NAMES } from "@/lib/traffic/source-kinds";
import { connect } from "./connect";
import { print, printJson } from "./output";

const STANDARD_INPUT = "-";
const PROBLEMS_SHOWN = 10;

interface Input {
  path: string;
  size: number;
  /** Found in a folder rather than asked for. */
  incidental: boolean;
}

interface Unread {
  file: string;
  reason: string;
  incidental: boolean;
}

async function inputsAt(path: string): Promise<Input[]> {
  if (path === STANDARD_INPUT) return [{ path, size: 0, incidental: false }];
  const found = await stat(path).catch(() => {
    throw new Refusal("notFound", `There is no file or folder ${path}.`);
  });
  if (!found.isDirectory()) return [{ path, size: found.size, incidental: false }];

  const inputs: Input[] = [];
  for (const name of (await readdir(path, { recursive: true })).sort()) {
    const entry = name.split(sep).some((part) => part.startsWith("."))
      ? undefined
      : await stat(join(path, name)).catch(() => undefined);
    if (entry?.isFile()) inputs.push({ path: join(path, name), size: entry.size, incidental: true });
  }
  return inputs;
}

async function* open({ path }: Input, onRead: (bytes: number) => void): Bytes {
  try {
    for await (const chunk of path === STANDARD_INPUT
      ? process.stdin
      : createReadStream(path, { highWaterMark: 1_000_000 })) {
      onRead(chunk.length);
      yield chunk;
    }
  } catch (error) {
    throw new Refusal("unreadable", `It cannot be read: ${messageOf(error)}`);
  }
}

function progressBar(totalBytes: number): SingleBar {
  const format = totalBytes > 0 ? "{bar} {percentage}%  {megabytes} MB  {stage}" : "{megabytes} MB  {stage}";
  const bar = new SingleBar({ format, clearOnComplete: true, barsize: 30 }, Presets.shades_classic);
  bar.start(totalBytes || 1, 0, { megabytes: 0, stage: "" });
  return bar;
}

function describe(receipt: Receipt, unread: Unread[], url: string): void {
  const { records, accepted, skipped, rejected, problems, sources, gateways, first, last } = receipt;
  print(
    `${plural(records, "record")}: ${formatCount(accepted)} accepted, ${formatCount(skipped)} skipped, ${formatCount(rejected)} rejected.`,
  );
  for (const name of SOURCE_NAMES)
    if (sources[name]) print(`  ${SOURCE_KINDS[name].title}: ${formatCount(sources[name])}`);
  if (first && last) print(`  From ${formatMinute(first)} to ${formatMinute(last)} UTC`);
  for (const { file, line, record, reason } of problems.slice(0, PROBLEMS_SHOWN))
    print(`${file}${line ? `:${line}` : ""}: record ${record}: ${reason}`);
  if (rejected > PROBLEMS_SHOWN) print(`…and ${formatCount(rejected - PROBLEMS_SHOWN)} more; --json lists up to 100.`);
  for (const { file, reason } of unread) print(`${file} was not read. ${reason}`);
  if (receipt.droppedBefore) print(pastRetention(receipt.droppedBefore));
  if (receipt.rangeIsVouched === false) print(RANGE_NOT_VOUCHED);
  for (const gateway of gateways) print(`\n${url}/gateways/${gateway}`);
}

/** Parses here and sends only what is stored, so payloads never leave this machine. Returns the exit status. */
export async function ingestCommand(
  paths: string[],
  { json, ...options }: { gateway?: string; coversFrom?: string; coversTo?: string; json?: boolean },
): Promise<number> {
  if (paths.length === 0 && process.stdin.isTTY)
    throw new Refusal("invalid", "Name files or folders, or pipe records in.");
  const [issue] = finishUpload.query.safeParse(options).error?.issues ?? [];
  if (issue) throw new Refusal("invalid", `${issue.path.join()}: ${issue.message}`);
  const { api, url } = connect();
  const inputs = (await Promise.all((paths.length > 0 ? paths : [STANDARD_INPUT]).map(inputsAt))).flat();
  if (inputs.length === 0) throw new Refusal("notFound", `There are no files in ${paths.join(", ")}.`);
  const name = text(paths.map((path) => basename(path)).join(", "), 500) ?? STANDARD_INPUT;
  const { id: uploadId, rules } = await api(startUpload, {
    body: { name: name === STANDARD_INPUT ? "Standard input" : name, gateway: options.gateway },
  });
  const params = { uploadId };

  const batcher = new Batcher((id, sightings) =>
    api(sendSightings, { params, body: { gateway: id, columns: toColumns(sightings) } }),
  );
  const bar = progressBar(sum(inputs.map(({ size }) => size)));
  let total = emptyReceipt();
  const unread: Unread[] = [];
  let bytesRead = 0;
  try {
    for (const input of inputs) {
      const file = text(input.path, 500) ?? "";
      const receipt = emptyReceipt();
      const bytes = open(input, (length) => {
        bytesRead += length;
        bar.update(bytesRead, { megabytes: formatCount(Math.round(bytesRead / 1e6)), stage: basename(file) });
      });
      const refusal = await readFile(bytes, { ...rules, keep: batcher.keep, receipt }).then(
        () => undefined,
        (error: unknown) =>
          isRefusal(error) && ["unreadable", "tooLarge"].includes(error.code) ? error : Promise.reject(error),
      );
      if (refusal)
        unread.push({ file, reason: refusal.message, incidental: input.incidental && refusal.code === "unreadable" });
      if (!refusal || receipt.accepted > 0)
        addReceipt(total, { ...receipt, problems: receipt.problems.map((problem) => ({ ...problem, file })) });
    }
    await batcher.flush();
    bar.update({ stage: "working out the figures" });
    const failure =
      unread[0] && text(`${plural(unread.length, "file")} not read. ${unread[0].file}: ${unread[0].reason}`, 1000);
    total = await api(finishUpload, { params, query: { ...options, wait: "true" }, body: { receipt: total, failure } });
  } finally {
    bar.stop();
  }

  if (json) printJson({ ...total, unread: unread.map(({ file, reason }) => ({ file, reason })) });
  else describe(total, unread, url);
  const nothingRead = total.accepted + total.skipped === 0 && total.rejected + unread.length > 0;
  return nothingRead || unread.some(({ incidental }) => !incidental) ? 1 : 0;
}
