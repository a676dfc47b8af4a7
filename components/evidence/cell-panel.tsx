import { Paperclip } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { useMay } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { Ago, Time } from "@/components/ui/clock";
import { DialogButton, Overlay } from "@/components/ui/dialog";
import { Loaded, Notice } from "@/components/ui/states";
import { Muted } from "@/components/ui/text";
import { pathOf } from "@/lib/base/api-client";
import { formatCount } from "@/lib/base/format";
import { getAttachment, getCell, type Run } from "@/lib/evidence/schemas";
import { STALE_AFTER_DAYS, WORDS } from "@/lib/evidence/vocabulary";
import { outcomesInWords } from "@/lib/evidence/words";
import type { CellAddress } from "./cell-link";
import { RecordForm } from "./record-form";
import { Results, useScenarios } from "./results";
import { StatusBadge } from "./status";

function RunDetails({ run, cell }: { run: Run; cell: CellAddress }): ReactNode {
  const { id, way, origin, path, note, links, attachments, results, supersedes, supersededBy } = run;
  const mayCorrect = useMay("manage") && !supersededBy;
  return (
    <details className="border-t py-2">
      <summary>
        <span className={supersededBy ? "text-muted line-through" : "font-medium"}>
          Run {id}: {WORDS[way]}
        </span>{" "}
        <Muted>
          {outcomesInWords(results)}, <Ago time={run.testedAt} />
        </Muted>{" "}
        {supersededBy && <Badge>Superseded by run {supersededBy}</Badge>}
      </summary>
      <div className="mt-2 flex flex-col gap-2 pl-3.5">
        <p className="text-muted">
          {WORDS[origin]}. {WORDS[path]}. Recorded by {run.recordedBy} on {run.gateway} at{" "}
          <Time time={run.recordedAt} />
          {supersedes && `, to correct run ${supersedes}`}.
        </p>
        {note && <p className="whitespace-pre-line break-words">{note}</p>}
        {links.map((link) => (
          <a key={link} href={link} target="_blank" rel="noreferrer" className="link break-all">
            {link}
          </a>
        ))}
        {attachments.map(({ name, size }) => (
          <p key={name} className="flex items-center gap-1.5">
            <Paperclip className="size-3.5 text-muted" />
            <a href={pathOf(getAttachment, { params: { runId: id }, query: { name } })} className="link break-all">
              {name}
            </a>
            <Muted>{formatCount(Math.ceil(size / 1024))} KB</Muted>
          </p>
        ))}
        <Results results={results} />
        {mayCorrect && (
          <div>
            <DialogButton
              label="Correct"
              title={`Correct run ${id}`}
              description="It stays on record, and stops counting."
            >
              {(close) => <RecordForm cell={cell} correcting={run} close={close} />}
            </DialogButton>
          </div>
        )}
      </div>
    </details>
  );
}

export function CellPanel({ cell, name, onClose }: { cell: CellAddress; name: string; onClose(): unknown }): ReactNode {
  const query = useRead(getCell, { params: useView().params, query: cell });
  const catalogue = useScenarios();
  const mayManage = useMay("manage");
  const titleOf = (id: string): string => catalogue.find((each) => each.id === id)?.title ?? id;
  const validity = cell.client
    ? `A pass lasts ${STALE_AFTER_DAYS} days.`
    : `A pass lasts ${STALE_AFTER_DAYS} days, or until the list changes.`;
  return (
    <Overlay
      place="side"
      title={`${name} ${cell.build ?? ""} on ${cell.version}`}
      description={validity}
      onClose={onClose}
    >
      <Loaded query={query}>
        {({ status, origin, missing, scenarios, runs }) => (
          <>
            <div className="flex items-center gap-2">
              <StatusBadge status={status} />
              <span className="flex-1 text-muted">{origin && WORDS[origin]}</span>
              {mayManage && (
                <DialogButton
                  label="Record a result"
                  title="Record a result"
                  description="It is marked as self-reported."
                >
                  {(close) => <RecordForm cell={cell} close={close} />}
                </DialogButton>
              )}
            </div>
            {missing.length > 0 && status !== "failed" && (
              <Notice>To pass, it needs: {missing.map(titleOf).join(", ")}.</Notice>
            )}
            {scenarios.length > 0 && (
              <section>
                <h3 className="mb-2 font-semibold">Scenarios</h3>
                <Results
                  results={scenarios}
                  beside={(each) => `${WORDS[each.origin]}, ${WORDS[each.path].toLowerCase()}, run ${each.runId}`}
                />
              </section>
            )}
            {runs.length > 0 && (
              <section>
                <h3 className="mb-2 font-semibold">Runs</h3>
                {runs.map((run) => (
                  <RunDetails key={run.id} run={run} cell={cell} />
                ))}
              </section>
            )}
          </>
        )}
      </Loaded>
    </Overlay>
  );
}
