export interface CsvHeader {
  delimiter: string;
  /** Counted from 1. */
  line: number;
  /** Of the wanted column. */
  column: number;
}

const WITHIN_LINES = 30;
const DELIMITERS = [",", ";", "\t", "|"];

export const headingOf = (cell: string): string =>
  cell
    .replace(/["\uFEFF]/g, "")
    .trim()
    .toLowerCase();

/** Finds the row that has a wanted column, below any title, and with it the separator that the file was saved with. */
export function findCsvHeader(text: string, wanted: RegExp): CsvHeader | undefined {
  const candidates = text.split(/\r\n|\n|\r/, WITHIN_LINES).flatMap((row, index) =>
    DELIMITERS.flatMap((delimiter) => {
      const cells = row.split(delimiter).map(headingOf);
      const column = cells.findIndex((cell) => wanted.test(cell));
      return column < 0 ? [] : { delimiter, line: index + 1, column, width: cells.filter(Boolean).length };
    }),
  );
  // A title may be the wanted word too, but stands alone on its row.
  return candidates.find(({ width }) => width > 1) ?? candidates[0];
}
