import { availableParallelism } from "node:os";
import type { StructuredSerializeOptions } from "node:worker_threads";
import { Piscina } from "piscina";
import { Refusal } from "@/lib/base/errors";
import { installedPath } from "@/lib/base/settings";
import { MAX_PARSER_HEAP_MIB } from "./limits";
import parsePieces, { type ParsedPieces, type ParseTask } from "./parse-pieces";

/** One core is left for reading, sending and storing. */
export const PARSER_THREADS: number = Math.min(Math.max(availableParallelism() - 1, 1), 4);
/** Below this, parsing takes less time than handing it over. */
const WORTH_A_THREAD = 128 * 1024;

const shared = globalThis as { erawatchParsers?: Piscina<ParseTask, ParsedPieces> };

/** Takes the task's bytes: the caller must not use them again. */
export async function parseOnThread(task: ParseTask): Promise<ParsedPieces> {
  if (task.bytes.length < WORTH_A_THREAD) return parsePieces(task);
  shared.erawatchParsers ??= new Piscina({
    filename: installedPath("dist", "parse-pieces.mjs"),
    minThreads: 0,
    maxThreads: PARSER_THREADS,
    idleTimeout: 500,
    resourceLimits: { maxYoungGenerationSizeMb: 48, maxOldGenerationSizeMb: MAX_PARSER_HEAP_MIB },
  });
  // Piscina takes a list, but infers its type from another overload of `postMessage`.
  const transferList = [task.bytes.buffer] as StructuredSerializeOptions;
  return shared.erawatchParsers.run(task, { transferList }).catch((error) => {
    if (error?.code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
    throw new Refusal("tooLarge", `It takes over ${MAX_PARSER_HEAP_MIB} MiB of memory to read, which no log does.`);
  });
}
