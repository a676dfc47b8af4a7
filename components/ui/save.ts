import { safeFileName } from "@/lib/base/download";

export function save(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: safeFileName(name) }).click();
  URL.revokeObjectURL(href);
}

export const saveCsv = (name: string, csv: string): void => save(`${name}.csv`, new Blob([csv], { type: "text/csv" }));
