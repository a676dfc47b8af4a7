import { availableParallelism } from "node:os";
import { Piscina } from "piscina";
import { installedPath } from "@/lib/base/settings";
import parsePieces, { type ParsedPieces, type ParseTask } from "./parse-pieces";

export const PARSER_THREADS: number = Math.min(availableParallelism(), 4);
/** Below this, parsing takes less time than handing it over. */
const WORTH_A_THREAD = 128 * 1024;

const shared = globalThis as { erawatchParsers?: Piscina<ParseTask, ParsedPieces> };

export async function parseOnThread(task: ParseTask): Promise<ParsedPieces> {
  if (task.bytes.length < WORTH_A_THREAD) return parsePieces(task);
  shared.erawatchParsers ??= new Piscina({
    filename: installedPath("dist", "parse-pieces.mjs"),
    minThreads: 0,
    maxThreads: PARSER_THREADS,
    idleTimeout: 2000,
    resourceLimits: { maxYoungGenerationSizeMb: 24 },
  });
  // A copy that can be handed over whole: the framer still reads the end of the original.
  const bytes = new Uint8Array(task.bytes);
  return shared.erawatchParsers.run({ ...task, bytes }, { transferList: [bytes.buffer] });
}
