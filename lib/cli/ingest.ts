import { basename } from "node:path";
import { Presets, SingleBar } from "cli-progress";
import { pMapIterable } from "p-map";
import { sum } from "@/lib/base/collections";
import { Refusal } from "@/lib/base/errors";
import { formatCount, formatMinute, plural } from "@/lib/base/format";
import { Batcher } from "@/lib/ingest/batcher";
import { text } from "@/lib/ingest/formats/values";
import { readFileOrSayWhy } from "@/lib/ingest/read-file";
import { addReceipt, emptyReceipt, pastRetention, RANGE_NOT_VOUCHED, type Receipt } from "@/lib/ingest/receipt";
import { finishUpload, sendSightings, startUpload } from "@/lib/ingest/schemas";
import { toColumns } from "@/lib/traffic/blocks/codec";
import { SOURCE_KINDS, SOURCE_NAMES } from "@/lib/traffic/source-kinds";
import { connect } from "./connect";
import { type Input, inputsAt, open, STANDARD_INPUT } from "./inputs";
import { print, printJson } from "./output";

const PROBLEMS_SHOWN = 10;
const SMALL_FILE = 1_000_000;
const SMALL_FILES_AT_ONCE = 6;

interface Unread {
  file: string;
  reason: string;
  incidental: boolean;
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
  const totalBytes = sum(inputs.map(({ size }) => size));
  const bar = progressBar(totalBytes);
  let bytesRead = 0;
  async function read(input: Input): Promise<{ input: Input; receipt: Receipt; refusal?: Refusal }> {
    const [receipt, stage] = [emptyReceipt(), text(basename(input.path))];
    const bytes = open(input, (length) => {
      bytesRead += length;
      bar.update(bytesRead, { megabytes: formatCount(Math.round(bytesRead / 1e6)), stage });
    });
    return { input, receipt, refusal: await readFileOrSayWhy(bytes, { ...rules, keep: batcher.keep, receipt }) };
  }

  let total = emptyReceipt();
  const unread: Unread[] = [];
  // A large file keeps the threads busy by itself, and its records fold fastest in their order.
  const concurrency = totalBytes / inputs.length < SMALL_FILE ? SMALL_FILES_AT_ONCE : 1;
  try {
    for await (const { input, receipt, refusal } of pMapIterable(inputs, read, { concurrency })) {
      const file = text(input.path, 500) ?? "";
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
