import type { ReactNode } from "react";
import { type Paint, Painted, Swatch } from "@/components/ui/swatch";
import { Muted } from "@/components/ui/text";
import { sum } from "@/lib/base/collections";
import { formatCount, formatShare } from "@/lib/base/format";
import { byNewest, hueOf, isModern, LEGACY_ERA, UNKNOWN_VERSION } from "@/lib/protocol/versions";
import { modernCalls } from "@/lib/traffic/headline";

export function paintOf(version: string): Paint {
  if (version === LEGACY_ERA) return { colour: "var(--series-grey)", hatched: true };
  if (version === UNKNOWN_VERSION)
    return { colour: "color-mix(in srgb, var(--series-grey) 50%, transparent)", hatched: true };
  return {
    colour: `var(--series-${hueOf(version)})`,
  };
}

export function Version({ version }: { version: string }): ReactNode {
  return (
    <span className="inline-flex items-center gap-1.5 whitespace-nowrap">
      <Swatch paint={paintOf(version)} />
      {version}
    </span>
  );
}

/** A bar of the versions' shares, and the modern share in figures. */
export function VersionMix({ counts, noun = "calls" }: { counts: Record<string, number>; noun?: string }): ReactNode {
  const total = sum(Object.values(counts));
  if (total === 0) return <Muted>No {noun}</Muted>;
  const parts = Object.entries(counts).sort(([a], [b]) => byNewest(a, b));
  const inWords = parts.map(([version, count]) => `${version}: ${formatCount(count)} ${noun}`).join("\n");
  return (
    <span className="flex items-center gap-2 whitespace-nowrap" title={inWords}>
      <span role="img" aria-label={inWords} className="flex h-2 w-24 shrink-0 gap-px overflow-hidden rounded-sm">
        {parts.map(([version, count]) => (
          <Painted
            key={version}
            paint={paintOf(version)}
            className="min-w-0.5"
            style={{ flexGrow: count / total, flexBasis: 0 }}
          />
        ))}
      </span>
      <span className="text-muted text-xs">
        {parts.length === 1 ? parts[0]?.[0] : `${formatShare(modernCalls(counts), total)} modern`}
      </span>
    </span>
  );
}

/** Working calls; or the handshakes, where they are all that shows of a client. */
export function UsageMix({
  workingCalls,
  handshakes,
}: {
  workingCalls: Record<string, number>;
  handshakes: Record<string, number>;
}): ReactNode {
  const unseen = Object.entries(handshakes).filter(([version]) => !isModern(version));
  const showsLegacyCalls = Object.keys(workingCalls).some((version) => !isModern(version));
  if (unseen.length === 0 || showsLegacyCalls) return <VersionMix counts={workingCalls} />;
  return (
    <span className="block">
      <VersionMix counts={handshakes} noun="handshakes" />
      <span className="text-muted text-xs">Handshakes; no legacy calls visible</span>
    </span>
  );
}
