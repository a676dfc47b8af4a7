import { readFile } from "node:fs/promises";
import { messageOf, Refusal } from "@/lib/base/errors";

export const orUnreadable = <Result>(path: string, reading: Promise<Result>): Promise<Result> =>
  reading.catch((error: unknown) => Promise.reject(new Refusal("invalid", `Cannot read ${path}: ${messageOf(error)}`)));

export const readBytes = (path: string): Promise<Buffer> => orUnreadable(path, readFile(path));

export const readText = async (path: string): Promise<string> => new TextDecoder().decode(await readBytes(path));
