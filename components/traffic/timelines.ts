import type { Marker, Reading, Series, Timeline } from "@/components/charts/prepare";
import { sum, unique } from "@/lib/base/collections";
import type { Reply } from "@/lib/base/contract";
import { formatCount, formatShare } from "@/lib/base/format";
import { HOUR } from "@/lib/base/time";
import { describeDiff, diffVersions } from "@/lib/gateways/version-diff";
import { byNewest } from "@/lib/protocol/versions";
import { rateOf } from "@/lib/traffic/rates";
import type { GatewayStatus, getSeries, Point } from "@/lib/traffic/schemas";
import { FAULTS, FINDING_KINDS, FINDING_TITLES } from "@/lib/traffic/vocabulary";
import { FAULT_LOOKS } from "./faults";
import { FINDING_LOOKS } from "./findings";
import { paintOf } from "./versions";

export interface TimelineSource extends Reply<typeof getSeries> {
  revisions: GatewayStatus["revisions"];
}

function markersOf(revisions: GatewayStatus["revisions"]): Marker[] {
  return revisions.flatMap(({ since, supportedVersions }, i) => {
    const title = describeDiff(
      diffVersions(revisions[i - 1]?.supportedVersions ?? supportedVersions, supportedVersions),
    );
    return title ? { at: Date.parse(since), title } : [];
  });
}

function timeline(
  source: TimelineSource,
  series: Series[],
  read: (point: Point) => [string, Reading][] | undefined,
): Timeline {
  const steps = source.points.map((point) => {
    const readings = point.hasData ? read(point) : undefined;
    return { start: Date.parse(point.start), readings: readings && new Map(readings) };
  });
  return { step: source.stepHours * HOUR, series, steps, markers: markersOf(source.revisions) };
}

export type AdoptionMeasure = "workingCalls" | "clients" | "handshakes";

export function adoptionTimeline(source: TimelineSource, measure: AdoptionMeasure, unit: "count" | "share"): Timeline {
  const versions = unique(source.points.flatMap((point) => Object.keys(point[measure]))).sort(byNewest);
  const series = versions.map((version) => ({ key: version, title: version, ...paintOf(version) }));
  return timeline(source, series, (point) => {
    const total = sum(Object.values(point[measure]));
    return Object.entries(point[measure]).map(([version, count]) => [
      version,
      { value: unit === "share" ? count / total : count, text: `${formatShare(count, total)} (${formatCount(count)})` },
    ]);
  });
}

export function faultTimeline(source: TimelineSource): Timeline {
  const seen = FAULTS.filter((fault) => source.points.some(({ faults }) => faults[fault]));
  const series = seen.map((fault) => ({
    key: fault,
    title: FAULT_LOOKS[fault].short,
    colour: FAULT_LOOKS[fault].colour,
  }));
  return timeline(source, series, (point) =>
    seen.flatMap((fault): [string, Reading][] => {
      const rate = rateOf(point, fault);
      if (!rate) return [];
      return [
        [
          fault,
          {
            value: rate.count / rate.of,
            text: `${formatShare(rate.count, rate.of)} (${formatCount(rate.count)} of ${formatCount(rate.of)})`,
          },
        ],
      ];
    }),
  );
}

export function findingTimeline(source: TimelineSource): Timeline {
  const seen = FINDING_KINDS.filter((kind) => source.points.some(({ findings }) => findings[kind]));
  const series = seen.map((kind) => ({ key: kind, title: FINDING_TITLES[kind], colour: FINDING_LOOKS[kind].colour }));
  return timeline(source, series, ({ findings }) =>
    seen.map((kind) => [kind, { value: findings[kind] ?? 0, text: formatCount(findings[kind] ?? 0) }]),
  );
}
