import type { ReactNode } from "react";
import { gatewayHref } from "@/components/gateways/href";
import { Time } from "@/components/ui/clock";
import { Link } from "@/components/ui/link";
import { AndMore } from "@/components/ui/text";
import { formatCount, plural } from "@/lib/base/format";
import { pastRetention, RANGE_NOT_VOUCHED, type Receipt } from "@/lib/ingest/receipt";
import { SOURCE_KINDS, SOURCE_NAMES } from "@/lib/traffic/source-kinds";

const GATEWAYS_NAMED = 5;

export function ReceiptDetails({ receipt }: { receipt: Receipt }): ReactNode {
  const { records, accepted, skipped, rejected, problems, sources, gateways, first, last } = receipt;
  const kinds = SOURCE_NAMES.filter((name) => sources[name]).map((name) => SOURCE_KINDS[name].title);
  return (
    <div className="min-w-0">
      <p>
        {plural(records, "record")}: {formatCount(accepted)} accepted
        {skipped > 0 && `, ${formatCount(skipped)} skipped as no MCP request`}
        {rejected > 0 && <span className="text-bad">, {formatCount(rejected)} rejected</span>}
      </p>
      {first && last && (
        <p className="text-muted text-xs">
          {kinds.join(", ")} from <Time time={first} /> to <Time time={last} />, for
          {gateways.slice(0, GATEWAYS_NAMED).map((id) => (
            <Link key={id} href={gatewayHref(id)} className="link ml-1.5">
              {id}
            </Link>
          ))}
          <AndMore total={gateways.length} shown={GATEWAYS_NAMED} />
        </p>
      )}
      {receipt.droppedBefore && <p className="text-warn text-xs">{pastRetention(receipt.droppedBefore)}</p>}
      {receipt.rangeIsVouched === false && <p className="text-warn text-xs">{RANGE_NOT_VOUCHED}</p>}
      {problems.length > 0 && (
        <details className="mt-1 text-xs">
          <summary className="w-fit py-1 text-muted">
            {rejected > problems.length ? `The first ${problems.length} rejections` : "Why they were rejected"}
          </summary>
          <ul className="flex flex-col gap-1">
            {problems.map(({ file, record, line, reason }) => (
              <li key={`${file} ${record}`}>
                <span className="text-muted">
                  {file} Record {formatCount(record)}
                  {line > 0 && `, line ${formatCount(line)}`}:
                </span>{" "}
                {reason}
              </li>
            ))}
          </ul>
        </details>
      )}
    </div>
  );
}
