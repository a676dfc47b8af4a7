import { type ReactNode, useMemo, useState } from "react";
import { CellLink } from "@/components/evidence/cell-link";
import { useView } from "@/components/gateways/gateway-context";
import { Link } from "@/components/ui/link";
import { ShowMore, usePaging } from "@/components/ui/paging";
import { SearchBox } from "@/components/ui/search-box";
import { formatDay } from "@/lib/base/format";
import { compareNames, mentions } from "@/lib/base/names";
import type { Reason, Verdict } from "@/lib/changes/schemas";
import { LevelBadge } from "./badges";

const PAGE_SIZE = 10;

/** By name, since rows in order of last use would swap places while their waivers are typed. */
const worstFirst = (a: Reason, b: Reason): number =>
  Number(b.level === "unsafe") - Number(a.level === "unsafe") || compareNames(a.text, b.text);

export interface ReasonListProps {
  verdict: Verdict;
  /** Shown under each reason, such as its waiver. */
  beside?(reason: Reason): ReactNode;
  /** The keys of the reasons that come last. */
  waived?: ReadonlySet<string>;
  /** For the reasons' links. In a form they open a tab, so that nothing typed is lost. */
  target?: "_blank";
}

function Links({ reason, verdict: { from, to }, target }: ReasonListProps & { reason: Reason }): ReactNode {
  const { href } = useView();
  const { evidence, requests } = reason;
  return (
    <>
      {evidence ? (
        <CellLink cell={evidence} target={target}>
          Evidence
        </CellLink>
      ) : (
        <Link
          href={href(requests ? "/requests" : "/sources", { ...requests, from, to })}
          target={target}
          className="link"
        >
          {requests ? "Requests" : "Sources"}
        </Link>
      )}
      {requests?.client && (
        <Link href={href(`/clients/${requests.client}`)} target={target} className="link ml-2">
          Client
        </Link>
      )}
    </>
  );
}

export function ReasonList({ verdict, beside, waived, target }: ReasonListProps): ReactNode {
  const [search, setSearch] = useState("");
  const paging = usePaging(PAGE_SIZE);
  const sorted = useMemo(() => verdict.reasons.toSorted(worstFirst), [verdict]);
  const matching = sorted.filter(({ text }) => mentions([text], search));
  // Each kind has a page of its own, or a thousand clients would bury a gap in the data.
  const kinds = Map.groupBy(
    matching.toSorted((a, b) => Number(waived?.has(a.key)) - Number(waived?.has(b.key)) || 0),
    ({ key, level }) => `${level} ${key.split(":", 1)} ${waived?.has(key)}`,
  );
  const shown = [...kinds.values()].flatMap((reasons) => reasons.slice(0, paging.limit));
  const disrupted = new Set(verdict.disrupted.map(({ id }) => `client:${id}`));
  return (
    <>
      {sorted.length > PAGE_SIZE && (
        <SearchBox
          label="Search the reasons"
          placeholder="Search the reasons"
          className="mb-3 w-full sm:w-60"
          value={search}
          onChange={setSearch}
        />
      )}
      <ul aria-label="Reasons">
        {shown.map((reason) => (
          <li
            key={reason.key}
            className="grid items-start justify-items-start gap-x-3 gap-y-1 border-t py-2.5 sm:grid-cols-[5.75rem_minmax(0,1fr)]"
          >
            {disrupted.has(reason.key) ? (
              <LevelBadge level="unknown">Disrupted</LevelBadge>
            ) : (
              <LevelBadge level={reason.level}>{reason.level === "unsafe" ? "Breaks" : "Unknown"}</LevelBadge>
            )}
            <div className="w-full break-words">
              <p>
                {reason.text} <Links reason={reason} verdict={verdict} target={target} />
              </p>
              <p className="text-muted">
                {reason.remedy}
                {reason.safeFrom &&
                  reason.safeFrom > verdict.to &&
                  ` Settled on ${formatDay(reason.safeFrom)} at the earliest.`}
              </p>
              {beside?.(reason)}
            </div>
          </li>
        ))}
      </ul>
      <div className="border-t py-1 empty:hidden">
        {search && matching.length === 0 && <p className="py-1.5 text-muted">No reason matches.</p>}
        <ShowMore shown={shown.length} total={matching.length} paging={paging} />
      </div>
    </>
  );
}
