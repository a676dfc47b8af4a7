import { sum } from "@/lib/base/collections";
import { formatDay, formatMinute } from "@/lib/base/format";
import { HOUR } from "@/lib/base/time";
import { type Hue, hueOf } from "@/lib/protocol/versions";
import type { Point } from "@/lib/traffic/schemas";
import type { Dossier } from "../dossier";
import { versionsOf } from "../tables";
import { type Html, html } from "./html";

const [LEFT, TOP, WIDTH, HEIGHT] = [36, 16, 684, 120];

const INKS: Record<Hue, string> = {
  green: "#16a371",
  blue: "#5b84e8",
  amber: "#e3a72f",
  orange: "#e9733a",
  purple: "#a071dc",
  teal: "#1fa5b8",
  pink: "#d866a8",
  grey: "url(#hatched)",
};

const inkOf = (version: string): string => INKS[hueOf(version)];
const round = (number: number): number => Math.round(number * 10) / 10;

/** Each step's shares of the versions, as plain SVG that needs no script. */
export function shareChart(dossier: Dossier, title: string, countsOf: (point: Point) => Record<string, number>): Html {
  const { points, stepHours } = dossier.series;
  const versions = versionsOf(dossier);
  const width = WIDTH / points.length;
  const start = Date.parse(points[0]?.start ?? "");

  const bars = points.map((point, i) => {
    const counts = new Map(Object.entries(countsOf(point)));
    const total = sum(counts.values());
    let bottom = TOP + HEIGHT;
    return versions.map((version) => {
      const height = (HEIGHT * (counts.get(version) ?? 0)) / total;
      bottom -= height;
      return (
        height > 0 &&
        html`<rect x="${round(LEFT + (i + 0.1) * width)}" y="${round(bottom)}" width="${round(width * 0.8)}" height="${round(height)}" fill="${inkOf(version)}"/>`
      );
    });
  });
  const grid = [0, 50, 100].map((percent) => {
    const y = TOP + HEIGHT * (1 - percent / 100);
    return html`<path d="M${LEFT} ${y}h${WIDTH}" stroke="#e4e4e8"/><text x="${LEFT - 5}" y="${y + 3}" text-anchor="end">${percent}%</text>`;
  });
  const every = Math.ceil(points.length / 6);
  const ticks = points.map(
    (point, i) =>
      i % every === 0 &&
      i * width < WIDTH - 90 &&
      html`<text x="${round(LEFT + i * width)}" y="${TOP + HEIGHT + 14}">${(stepHours < 24 ? formatMinute : formatDay)(point.start)}</text>`,
  );
  const marks = dossier.revisions.map(({ since }) => {
    const x = round(LEFT + (width * (Date.parse(since) - start)) / (stepHours * HOUR));
    return x >= LEFT && html`<path d="M${x} ${TOP - 8}v${HEIGHT + 8}" stroke="#17171b" stroke-dasharray="3 2"/>`;
  });
  const legend = versions.map(
    (version) =>
      html`<span><svg width="9" height="9"><rect width="9" height="9" rx="2" fill="${inkOf(version)}"/></svg> ${version}</span>`,
  );
  return html`<figure><figcaption><b>${title}</b>${legend}</figcaption>
<svg viewBox="0 0 ${LEFT + WIDTH + 2} ${TOP + HEIGHT + 18}" role="img" aria-label="${title}">
<pattern id="hatched" width="4" height="4" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><rect width="1.5" height="4" fill="#9a9aa6"/></pattern>
${grid}${bars}${marks}${ticks}</svg></figure>`;
}
