import type { CsvCell } from "@/lib/base/csv-output";

/** What a cell says, with exact times and with pictures in their words. */
function textOf(node: Node): string {
  if (!(node instanceof Element)) return node.textContent ?? "";
  if (node instanceof HTMLTimeElement) return node.dateTime;
  if (node instanceof HTMLSelectElement) return node.selectedOptions[0]?.text ?? "";
  if (node instanceof HTMLInputElement) return node.type === "checkbox" ? (node.checked ? "yes" : "no") : node.value;
  if (node.role === "img") return ` ${node.ariaLabel?.replaceAll("\n", "; ")} `;
  const text = Array.from(node.childNodes, textOf).join("");
  return getComputedStyle(node).display === "inline" ? text : ` ${text} `;
}

/** Read from the page, so that no table needs a second description of its columns. */
export function cellsOf(table: HTMLTableElement, columns: { numeric?: boolean }[]): CsvCell[][] {
  return Array.from(table.tBodies[0]?.rows ?? [], (row) =>
    Array.from(row.cells, (cell, column) => {
      const text = textOf(cell).replace(/\s+/g, " ").trim();
      return columns[column]?.numeric && /^-?\d[\d,]*$/.test(text) ? Number(text.replaceAll(",", "")) : text;
    }),
  );
}
