"use client";

import { ListChecks } from "lucide-react";
import { parseAsInteger, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { RangePicker } from "@/components/gateways/range-picker";
import { useMay } from "@/components/shell/viewer";
import { Button, buttonClass } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { DialogButton } from "@/components/ui/dialog";
import { Segmented } from "@/components/ui/form";
import { Link } from "@/components/ui/link";
import { Page } from "@/components/ui/page";
import { SearchBox } from "@/components/ui/search-box";
import { Empty, Loaded, Notice } from "@/components/ui/states";
import { formatCount, plural } from "@/lib/base/format";
import { mentions } from "@/lib/base/names";
import { getMatrix, type Matrix, type MatrixRow } from "@/lib/evidence/schemas";
import { STATUSES, type Status, WORDS } from "@/lib/evidence/vocabulary";
import { testedSubject } from "@/lib/evidence/words";
import { FIRST_MODERN_VERSION } from "@/lib/protocol/versions";
import { CellPanel } from "./cell-panel";
import { ImportForm } from "./import-form";
import { MatrixTable } from "./matrix-table";
import { ProbeForm } from "./probe-form";
import { RecordForm } from "./record-form";
import { TestClientButton } from "./test-client-button";

const TABS = ["all", ...STATUSES] as const;

const modernStatusOf = ({ cells }: MatrixRow): Status | undefined =>
  cells.find(({ version }) => version === FIRST_MODERN_VERSION)?.status;

function WaysIn(): ReactNode {
  return (
    <>
      <TestClientButton look="primary" />
      <DialogButton
        label="Probe the gateway"
        title="Probe the gateway"
        description="For each version, listed or not, this checks what the endpoint really does."
      >
        {(close) => <ProbeForm close={close} />}
      </DialogButton>
      <DialogButton label="Import" title="Import test results" description="A file with a fault is refused whole.">
        {(close) => <ImportForm close={close} />}
      </DialogButton>
      <DialogButton label="Record" title="Record a result" description="It is marked as self-reported.">
        {(close) => <RecordForm close={close} />}
      </DialogButton>
    </>
  );
}

function MatrixCard({ matrix }: { matrix: Matrix }): ReactNode {
  const mayManage = useMay("manage");
  const [{ status, search }, setFilter] = useQueryStates({
    status: parseAsStringLiteral(TABS).withDefault("all"),
    search: parseAsString.withDefault(""),
  });
  const builds = matrix.rows.filter(({ client }) => client);
  const countOf = (tab: (typeof TABS)[number]): number =>
    builds.filter((row) => tab === "all" || modernStatusOf(row) === tab).length;
  const tabs = TABS.filter((tab) => tab === "all" || tab === status || countOf(tab) > 0).map(
    (tab) => [tab, `${tab === "all" ? "All" : WORDS[tab]} ${formatCount(countOf(tab))}`] as const,
  );
  const rows = matrix.rows.filter(
    (row) =>
      (status === "all" || (row.client && modernStatusOf(row) === status)) &&
      mentions([testedSubject(row), row.build, row.client?.owner], search),
  );
  return (
    <>
      <Card>
        <div className="flex flex-wrap items-center gap-2">
          <p className="min-w-64 flex-1">
            <span className="block font-semibold text-base">
              {builds.length === 0
                ? "No client build is known yet."
                : `${formatCount(countOf("passed"))} of ${plural(builds.length, "build")} passed on ${FIRST_MODERN_VERSION}.`}
            </span>
            <span className="text-muted">
              A pass lets the verdict excuse that build. To keep real traffic, open a client's connections.
            </span>
          </p>
          {mayManage && <WaysIn />}
        </div>
      </Card>
      <Card flush>
        <div className="flex flex-wrap items-center gap-2 px-4 py-3">
          <Segmented
            label={`Status on ${FIRST_MODERN_VERSION}`}
            value={status}
            options={tabs}
            onChange={(status) => setFilter({ status })}
          />
          <p className="min-w-48 flex-1 text-muted text-xs">
            Calls are production traffic in this range.
            {matrix.rows.some(({ cells }) => cells.some(({ origin }) => origin === "selfReported")) &&
              " * is self-reported."}
          </p>
          <SearchBox
            label="Search builds"
            placeholder="Client, build or owner"
            value={search}
            onChange={(search) => setFilter({ search })}
          />
        </div>
        <MatrixTable
          matrix={matrix}
          rows={rows}
          empty={<Empty title="No build matches" action={<Button onClick={() => setFilter(null)}>Show all</Button>} />}
        />
      </Card>
      {matrix.builds > builds.length && (
        <Notice>
          These are {formatCount(builds.length)} of {formatCount(matrix.builds)} builds: those with evidence, then the
          most recently seen. A client's page has all of its own.
        </Notice>
      )}
    </>
  );
}

export function EvidenceScreen(): ReactNode {
  const { params, query, href } = useView();
  const matrix = useRead(getMatrix, { params, query });
  const [{ tested, build, version }, setCell] = useQueryStates(
    { tested: parseAsInteger, build: parseAsString, version: parseAsString },
    { history: "push" },
  );
  const row = matrix.data?.rows.find(({ client }) => (client?.id ?? null) === tested);
  const actions = (
    <>
      <RangePicker />
      <Link href={href("/evidence/settings")} className={buttonClass()}>
        <ListChecks /> Scenarios and probe
      </Link>
    </>
  );
  return (
    <Page title="Evidence" actions={actions}>
      <Loaded query={matrix} height={480}>
        {(data) => <MatrixCard matrix={data} />}
      </Loaded>
      {version && (!tested || build) && (
        <CellPanel
          key={`${tested} ${build} ${version}`}
          cell={{ client: tested ?? undefined, build: build ?? undefined, version }}
          name={row ? testedSubject(row) : "Build"}
          onClose={() => setCell(null)}
        />
      )}
    </Page>
  );
}
