import { type Options, stringify } from "csv-stringify/browser/esm/sync";

const OPTIONS: Options = { escape_formulas: true, record_delimiter: "windows", quoted_match: /[\r\n;\t]/ };

export type CsvCell = string | number | null | undefined;

/** Names come from strangers, so text that a spreadsheet would run as a formula is escaped. */
export const csvLines = (rows: CsvCell[][]): string => stringify(rows, OPTIONS);

/** With the byte order mark by which Excel knows UTF-8. */
export const csvFile = (heading: string[], rows: CsvCell[][]): string => `\uFEFF${csvLines([heading, ...rows])}`;
