import { parse } from "csv-parse/sync";
import type { z } from "zod";
import { findCsvHeader, headingOf } from "./csv-header";
import { messageOf, Refusal } from "./errors";

/** Ends a table that was copied from a chat or a wiki. */
const CODE_FENCE = "```";

export interface CsvLayout<Row> {
  /** The first one is looked for to find the header row. */
  headings: Record<string, RegExp>;
  /** For a file without that header. */
  columns: string;
  row: z.ZodType<Row>;
  maxRows: number;
}

/** Reads a table as people save it: with any separator, a title above it, empty rows, and its columns in any order. */
export function readCsv<Row>(
  text: string,
  { headings, columns, row, maxRows }: CsvLayout<Row>,
): (Row & { line: number })[] {
  const header = findCsvHeader(text, Object.values(headings)[0] ?? /^$/);
  if (!header) throw new Refusal("unreadable", `No header row was found. The columns are: ${columns}.`);
  let rows: { record: string[]; info: { lines: number } }[];
  try {
    rows = parse(text, {
      bom: true,
      trim: true,
      relax_column_count: true,
      relax_quotes: true,
      skip_records_with_empty_values: true,
      info: true,
      delimiter: header.delimiter,
      from_line: header.line,
      to: maxRows + 2,
      record_delimiter: ["\r\n", "\n", "\r"],
    }) as unknown as typeof rows;
  } catch (error) {
    throw new Refusal("unreadable", `This is not valid CSV. ${messageOf(error)}`);
  }

  const titles = rows.shift()?.record.map(headingOf) ?? [];
  const places = Object.entries(headings).map(
    ([field, pattern]) => [field, titles.findIndex((title) => pattern.test(title))] as const,
  );
  if (rows.length > maxRows) throw new Refusal("tooLarge", `Bring at most ${maxRows} rows at once.`);
  return rows
    .filter(({ record }) => record.map(headingOf).join() !== titles.join() && record[0] !== CODE_FENCE)
    .map(({ record, info: { lines: line } }) => {
      if (record.slice(titles.length).some(Boolean))
        throw new Refusal(
          "invalid",
          `Line ${line} has more cells than the header. Quote cells that hold the separator.`,
        );
      const cells = Object.fromEntries(places.map(([field, place]) => [field, record[place] || undefined]));
      const parsed = row.safeParse(cells);
      if (parsed.success) return { ...parsed.data, line };
      const [issue] = parsed.error.issues;
      const field = String(issue?.path[0]);
      throw new Refusal(
        "invalid",
        `Line ${line}, ${field}: ${cells[field] ? issue?.message : "is empty"}. Nothing was stored.`,
      );
    });
}
