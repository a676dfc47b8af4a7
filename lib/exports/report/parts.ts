import type { CsvCell } from "@/lib/base/csv-output";
import { formatCount, formatMinute } from "@/lib/base/format";
import type { Table } from "../tables";
import { type Content, type Html, html } from "./html";

const MAX_ROWS = 300;
const ISO_TIME = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/;

const isFigure = (value: CsvCell): boolean =>
  typeof value === "number" || /^([<>]?[\d.]+%|–|not visible)$/.test(value ?? "");

function cellOf(value: CsvCell): Html {
  if (typeof value === "number") return html`<td class="number">${formatCount(value)}</td>`;
  if (value && ISO_TIME.test(value) && Date.parse(value)) return html`<td class="time">${formatMinute(value)}</td>`;
  const tone = /^(Passed|Failed|Stale|Partly|Untested)\b/.exec(value ?? "")?.[1]?.toLowerCase();
  // A version must not break at its dashes.
  const parts = value
    ?.split(/(\d{4}-\d\d-\d\d,?)/)
    .map((part, i) => (i % 2 ? html`<span class="time">${part}</span>` : part));
  return html`<td class="${isFigure(value) ? "number" : tone}">${parts}</td>`;
}

/** @param titles The columns that fit on paper; all by default. */
export function tableOf(
  { heading, rows }: Pick<Table, "heading" | "rows">,
  empty: string,
  titles: string[] = heading,
): Html {
  if (rows.length === 0) return html`<p class="muted">${empty}</p>`;
  const columns = titles.map((title) => heading.indexOf(title));
  const isNumeric = (column: number): boolean => rows.some((row) => isFigure(row[column]));
  return html`<table>
<thead><tr>${columns.map((column) => html`<th class="${isNumeric(column) && "number"}">${heading[column]}</th>`)}</tr></thead>
<tbody>${rows.slice(0, MAX_ROWS).map((row) => html`<tr>${columns.map((column) => cellOf(row[column]))}</tr>\n`)}</tbody>
</table>${rows.length > MAX_ROWS && html`<p class="muted">The first ${MAX_ROWS} of ${formatCount(rows.length)} rows. The data folder has all.</p>`}`;
}

/** Facts without a value are left out. */
export const factsOf = (facts: Record<string, Content>): Html =>
  html`<dl>${Object.entries(facts).map(([name, value]) => !!value && html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;

export const listOf = (items: Content[]): Html | false =>
  items.length > 0 && html`<ul>${items.map((item) => html`<li>${item}</li>`)}</ul>`;

export const STYLE: Html = html`<style>
@page { size: A4; margin: 16mm 14mm; @bottom-right { content: counter(page) " / " counter(pages); font: 8pt system-ui, sans-serif; color: #5f5f6b } }
* { box-sizing: border-box; print-color-adjust: exact }
body { margin: 2rem auto; max-width: 52rem; padding: 0 1rem; color: #17171b; background: #fff; font: 9.5pt/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums }
h1 { margin: 0 0 .75rem; font-size: 18pt; letter-spacing: -.02em; overflow-wrap: anywhere }
h2 { margin: 1.75rem 0 .4rem; padding-bottom: .2rem; border-bottom: 1.5px solid; font-size: 12pt }
h3 { margin: 1rem 0 .4rem; font-size: 10pt }
h2, h3, h2 + p { break-after: avoid }
p { margin: .4rem 0 }
ul { margin: 0; padding-left: 1.1rem }
dl { display: grid; grid-template-columns: 8.5rem minmax(0, 1fr); gap: .2rem 1rem; margin: .4rem 0 }
dd { margin: 0; overflow-wrap: anywhere; white-space: pre-line }
table { width: 100%; border-collapse: collapse; margin: .4rem 0; font-size: 8.5pt }
th, td { padding: .25rem .6rem .25rem 0; border-bottom: 1px solid #e4e4e8; text-align: left; vertical-align: top; overflow-wrap: break-word; max-width: 22rem }
th { font-weight: 500; vertical-align: bottom }
tr, figure, footer { break-inside: avoid }
figure { margin: .75rem 0 }
figcaption { display: flex; flex-wrap: wrap; gap: .2rem .9rem; font-size: 8.5pt }
figcaption b { margin-right: auto }
svg text { font-size: 10px; fill: #5f5f6b }
code { font: 8.5pt ui-monospace, monospace; overflow-wrap: anywhere }
th, dt, .muted, .untested { color: #5f5f6b }
.number { text-align: right }
.time { white-space: nowrap }
.passed { color: #0b6b45 }
.stale, .partly { color: #8a4b00 }
.failed, .alert { color: #b81f2d; font-weight: 600 }
.answer { margin: 1rem 0; padding: .6rem .8rem; border-left: 3px solid #4a45d1; background: #f8f8f9 }
@media print { body { margin: 0; max-width: none; padding: 0 } }
</style>`;
