import { Refusal } from "@/lib/base/errors";
import type { Result } from "../schemas";

export interface TextFile {
  path: string;
  text: string;
}

/** What a test tool wrote about one run. */
export interface Report {
  results: Result[];
  times: number[];
}

export const unreadable = (path: string, fault: string): Refusal =>
  new Refusal("unreadable", `${path}: ${fault} Nothing was stored.`);
