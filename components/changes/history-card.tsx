import { type ReactNode, useState } from "react";
import { useRead } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { useMay } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { buttonClass } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Time, useClock } from "@/components/ui/clock";
import { DialogButton } from "@/components/ui/dialog";
import { Field, Select } from "@/components/ui/form";
import { Link } from "@/components/ui/link";
import { Empty, Loaded } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { Muted } from "@/components/ui/text";
import { listRevisions, type RevisionRow } from "@/lib/changes/schemas";
import { ListDiff } from "./badges";
import { RollbackButton } from "./rollback";

const ORIGINS = {
  declared: "Declared",
  connected: "Read when the gateway was connected",
  change: "",
  drift: "Changed outside Erawatch",
};

function Comparison({ revisions }: { revisions: RevisionRow[] }): ReactNode {
  const clock = useClock();
  const [chosen, choose] = useState({ From: 1, To: 0 });
  return (
    <>
      <div className="flex gap-3">
        {(["From", "To"] as const).map((end) => (
          <Field key={end} label={end}>
            <Select value={chosen[end]} onChange={({ target }) => choose({ ...chosen, [end]: Number(target.value) })}>
              {revisions.map(({ id, since }, i) => (
                <option key={id} value={i}>
                  {clock.minute(since)} (revision {id})
                </option>
              ))}
            </Select>
          </Field>
        ))}
      </div>
      <ListDiff
        before={revisions[chosen.From]?.supportedVersions ?? []}
        after={revisions[chosen.To]?.supportedVersions ?? []}
        whole
      />
    </>
  );
}

export function HistoryCard(): ReactNode {
  const { params, href } = useView();
  const mayManage = useMay("manage");
  const query = useRead(listRevisions, { params });
  const revisions = query.data?.revisions ?? [];

  const columns: Column<RevisionRow>[] = [
    { title: "Since", cell: ({ since }) => <Time time={since} /> },
    {
      title: "Versions",
      cell: (revision) => (
        <ListDiff
          before={(revisions[revisions.indexOf(revision) + 1] ?? revision).supportedVersions}
          after={revision.supportedVersions}
          whole
        />
      ),
    },
    {
      title: "Why",
      className: "max-w-72 truncate",
      cell: ({ origin, why, changeId }) =>
        changeId ? (
          <Link href={href(`/changes/${changeId}`)} className="quiet-link">
            {why}
          </Link>
        ) : (
          <>
            {origin === "drift" && <Badge tone="warn">Drift</Badge>} <Muted>{ORIGINS[origin]}</Muted>
          </>
        ),
    },
    {
      title: "By",
      className: "max-w-56 truncate",
      cell: ({ by }) =>
        by ? <span title={by}>{by.replace(/^arn:[^/]*\//, "")}</span> : <Muted>Needs CloudTrail's event</Muted>,
    },
    {
      title: "Actions",
      numeric: true,
      cell: (revision) =>
        revision === revisions[0] ? (
          <Badge>Latest</Badge>
        ) : (
          mayManage && revision.rollback && <RollbackButton revision={revision} look="ghost" />
        ),
    },
  ];
  const compare = revisions.length > 1 && (
    <DialogButton label="Compare" title="Compare two revisions" description="What was added and removed between them.">
      {() => <Comparison revisions={revisions} />}
    </DialogButton>
  );
  const settings = (
    <Link href={href("/settings")} className={buttonClass()}>
      Connect it, or declare its list
    </Link>
  );
  return (
    <Card title="History" hint="Every list that the gateway has had" actions={compare} flush>
      <Loaded query={query}>
        {() => (
          <Table
            label="History"
            columns={columns}
            rows={revisions}
            keyOf={({ id }) => id}
            pageSize={10}
            empty={<Empty title="No version list is on record" action={settings} />}
          />
        )}
      </Loaded>
    </Card>
  );
}
