const write = (text: string): void => void process.stdout.write(`${text}\n`);

/** A control character in what someone typed could hide the rest, such as the verdict from its approver. */
export const print = (text: string = ""): void =>
  write(text.replaceAll("\r\n", "\n").replace(/[^\P{Cc}\n\t]/gu, "\uFFFD"));

export const printJson = (value: unknown): void => write(JSON.stringify(value, null, 2));

/** Left-aligns text and right-aligns the columns named in `numeric`. */
export function table(heading: string[], rows: string[][], numeric: number[] = []): string {
  const lines = [heading, ...rows];
  const widths = heading.map((_, column) => Math.max(...lines.map((line) => line[column]?.length ?? 0)));
  const pad = (cell: string, column: number): string =>
    cell[numeric.includes(column) ? "padStart" : "padEnd"](widths[column] ?? 0);
  return lines.map((line) => line.map(pad).join("  ").trimEnd()).join("\n");
}
