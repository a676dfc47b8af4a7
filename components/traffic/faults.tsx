import type { ReactNode } from "react";
import { FigureLink } from "@/components/ui/link";
import type { Column } from "@/components/ui/table";
import { Muted, NotVisible } from "@/components/ui/text";
import { formatCount, formatShare } from "@/lib/base/format";
import { rateOf } from "@/lib/traffic/rates";
import type { Figures } from "@/lib/traffic/schemas";
import type { Fault } from "@/lib/traffic/vocabulary";

export const FAULT_LOOKS: Record<Fault, { short: string; meaning: string; colour: string }> = {
  "-32020": { short: "-32020", meaning: "Header mismatch", colour: "var(--series-pink)" },
  "-32021": { short: "-32021", meaning: "Missing capability", colour: "var(--series-teal)" },
  "-32022": { short: "-32022", meaning: "Unsupported version", colour: "var(--series-red)" },
  otherVersionRefusals: {
    short: "Other refusals",
    meaning: "Of a version, by other codes",
    colour: "var(--series-purple)",
  },
  unknownMethod: { short: "Unknown method", meaning: "-32601", colour: "var(--series-grey)" },
  unauthorised: { short: "Authorisation", meaning: "Tokens, policy and WAF", colour: "var(--ink)" },
};

export function faultColumn<Row extends Figures>(fault: Fault, hrefOf: (row: Row) => string | undefined): Column<Row> {
  function cell(row: Row): ReactNode {
    const rate = rateOf(row, fault);
    if (!rate) return <NotVisible />;
    if (rate.count === 0) return <Muted>0</Muted>;
    return (
      <FigureLink href={hrefOf(row)}>
        {formatShare(rate.count, rate.of)} <span className="text-muted text-xs">({formatCount(rate.count)})</span>
      </FigureLink>
    );
  }
  const sortBy = (row: Row): number => {
    const rate = rateOf(row, fault);
    return rate ? rate.count / rate.of : -1;
  };
  return { title: FAULT_LOOKS[fault].short, numeric: true, sortBy, cell };
}
