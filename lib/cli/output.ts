export const print = (text: string = ""): void => void process.stdout.write(`${text}\n`);

export const printJson = (value: unknown): void => print(JSON.stringify(value, null, 2));

/** Left-aligns text and right-aligns the columns named in `numeric`. */
export function table(heading: string[], rows: string[][], numeric: number[] = []): string {
  const lines = [heading, ...rows];
  const widths = heading.map((_, column) => Math.max(...lines.map((line) => line[column]?.length ?? 0)));
  const pad = (cell: string, column: number): string =>
    cell[numeric.includes(column) ? "padStart" : "padEnd"](widths[column] ?? 0);
  return lines.map((line) => line.map(pad).join("  ").trimEnd()).join("\n");
}
