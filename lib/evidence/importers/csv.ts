import { z } from "zod";
import { itemAt } from "@/lib/base/collections";
import { typed } from "@/lib/base/contract";
import { readCsv } from "@/lib/base/csv";
import { Refusal } from "@/lib/base/errors";
import { PUBLISHED_VERSIONS } from "@/lib/protocol/versions";
import type { Scenario } from "../catalogue";
import { faultIn, type NewRun } from "../record";
import { MAX_DETAIL } from "../schemas";
import { type Outcome, type Path, WORDS } from "../vocabulary";
import { daysMeantBy, readTime } from "./time";

const MAX_ROWS = 5000;

const HEADINGS = {
  scenario: /^scenario([ _-]?id)?$/,
  outcome: /^(outcome|result|status)$/,
  client: /^client([ _-]?name)?$/,
  caller: /^caller$/,
  build: /^(build|client[ _-]?version)$/,
  version: /^(protocol[ _-]?)?version$/,
  path: /^path$/,
  testedAt: /^((test|run)[ _-]?)?(date|time|timestamp|when|tested)([ _-]?(at|on|tested))?( \(utc\))?$/,
  note: /^(notes?|details?|comments?)$/,
  link: /^(links?|url)$/,
};

const OUTCOME_WORDS: Record<Outcome, string[]> = {
  passed: ["passed", "pass", "ok", "success"],
  failed: ["failed", "fail", "failure"],
  skipped: ["skipped", "skip"],
  notTestable: ["not testable", "n/a"],
};
const PATH_WORDS: Record<Path, string[]> = {
  client: ["client", WORDS.client],
  gateway: ["gateway", WORDS.gateway],
  whole: ["whole", "whole path", "end to end", WORDS.whole],
};

const plain = (words: string): string => words.toLowerCase().replace(/[\s_-]/g, "");

/** A cell whose text stands for a value, or else gets the fault. */
const cell = <Value>(read: (text: string) => Value | undefined, fault: (text: string) => string): z.ZodType<Value> =>
  z.string().transform((text, context) => {
    const value = read(text);
    if (value === undefined) context.addIssue(fault(text.slice(0, 60)));
    return value as Value;
  });

function oneOf<Key extends string>(spellings: Record<Key, string[]>, expected: string): z.ZodType<Key> {
  const keys = new Map(
    Object.entries<string[]>(spellings).flatMap(([key, words]) => words.map((word) => [plain(word), key as Key])),
  );
  return cell(
    (text) => keys.get(plain(text)),
    (text) => `${text} is not ${expected}`,
  );
}

/** A spreadsheet takes a version for a date, and saves it in its own spelling. */
const version = cell(
  (text) =>
    /^\d{4}-\d\d-\d\d$/.test(text)
      ? text
      : daysMeantBy(text.replace(/[T ]0?0:00.*/, "")).find((day) => PUBLISHED_VERSIONS.includes(day)),
  (text) => `${text} is no protocol version, such as 2026-07-28`,
);

const testedAt = cell(
  (text) => [readTime(text)].find((time) => typeof time === "number"),
  (text) => String(readTime(text)),
);

/** Rows of one client, build, version, path and time make one run. `defaults` stand in for columns that are missing. */
export function readResultsCsv(text: string, scenarios: Scenario[], defaults: Partial<NewRun>): NewRun[] {
  const rows = readCsv(text, {
    headings: HEADINGS,
    columns: "client, caller, build, version, scenario, outcome, path, date, note, link",
    maxRows: MAX_ROWS,
    row: z.object({
      scenario: oneOf(Object.fromEntries(scenarios.map(({ id, title }) => [id, [title, id]])), "in the catalogue"),
      outcome: oneOf(OUTCOME_WORDS, "passed, failed, skipped or not testable"),
      client: typed(120).optional(),
      caller: typed(256).optional(),
      build: typed(120).optional(),
      version: defaults.version ? version.default(defaults.version) : version,
      path: oneOf(PATH_WORDS, "client, gateway or whole").optional(),
      testedAt: testedAt.optional(),
      note: typed(MAX_DETAIL).default(""),
      link: z
        .url({ protocol: /^https?$/ })
        .pipe(typed(2000))
        .optional(),
    }),
  });
  const byRun = Map.groupBy(rows, (row) =>
    JSON.stringify([row.client, row.caller, row.build, row.version, row.path, row.testedAt]),
  );
  return [...byRun.values()].map((own) => {
    const { client: name, caller, line, ...first } = itemAt(own, 0);
    // An empty client cell beside filled ones may be a merged cell, so the gateway has to be named.
    const isOfGateway = first.path === "gateway" && !name;
    const run: NewRun = {
      ...defaults,
      way: "csv",
      client: name ? { name, caller } : isOfGateway ? undefined : defaults.client,
      build: first.build ?? (isOfGateway ? undefined : defaults.build),
      version: first.version,
      path: first.path ?? defaults.path,
      testedAt: first.testedAt ?? defaults.testedAt,
      links: [...new Set([...(defaults.links ?? []), ...own.flatMap(({ link }) => link ?? [])])],
      results: own.map(({ scenario, outcome, note }) => ({ scenario, outcome, detail: note })),
    };
    const fault = !run.client && !run.path ? "Name a client, or give the path as gateway." : faultIn(run);
    if (fault) throw new Refusal("invalid", `Line ${line}: ${fault} Nothing was stored.`);
    return run;
  });
}
