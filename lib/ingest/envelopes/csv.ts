import { parse } from "csv-parse";
import { type CsvHeader, findCsvHeader, headingOf } from "@/lib/base/csv-header";
import { Refusal } from "@/lib/base/errors";
import { MAX_RECORD_BYTES } from "../limits";
import type { Bytes } from "./decompress";
import type { Pieces } from "./framer";

const MESSAGE_COLUMN = /^@?message$/;

/** The header of a Logs Insights or log viewer export, which stands before any record. */
export const findLogCsvHeader = (head: Buffer): CsvHeader | undefined =>
  findCsvHeader(head.toString().split("{", 1).join(), MESSAGE_COLUMN);

/** The message cell of each row. A row that is not valid CSV becomes an empty piece, which its reader rejects. */
export async function* csvPieces(
  bytes: Bytes,
  { delimiter, line: headerLine, column }: CsvHeader,
  batchBytes: number,
): AsyncGenerator<Pieces> {
  let cells: Buffer[] = [];
  let spans: number[] = [];
  let size = 0;
  const add = (cell: string, line: number): null => {
    const encoded = Buffer.from(cell);
    cells.push(encoded);
    spans.push(size, size + encoded.length, line);
    size += encoded.length;
    return null;
  };
  const take = (): Pieces => {
    const pieces = { bytes: Buffer.concat(cells), spans };
    [cells, spans, size] = [[], [], 0];
    return pieces;
  };

  const parser = parse({
    bom: true,
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    from_line: headerLine + 1,
    relax_column_count: true,
    relax_quotes: true,
    trim: true,
    skip_records_with_empty_values: true,
    skip_records_with_error: true,
    max_record_size: MAX_RECORD_BYTES,
    on_skip: (error) => {
      if (error?.code === "CSV_MAX_RECORD_SIZE")
        throw new Refusal("tooLarge", `The row at line ${error.lines} is over 16 MiB, or a quote is never closed.`);
      add("", Number(error?.lines ?? 0));
      return undefined;
    },
    // Exports that were joined repeat their header.
    on_record: (row: string[], { lines }) =>
      MESSAGE_COLUMN.test(headingOf(row[column]?.slice(0, 20) ?? "")) ? null : add(row[column] ?? "", lines),
  }).resume();

  for await (const chunk of bytes) {
    await new Promise<void>((resolve, reject) => parser.write(chunk, (error) => (error ? reject(error) : resolve())));
    if (size >= batchBytes) yield take();
  }
  await new Promise((resolve) => parser.end(resolve));
  yield take();
}
