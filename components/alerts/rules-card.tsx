import type { ReactNode } from "react";
import { useRead, useWrite } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { useMay } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { DialogButton } from "@/components/ui/dialog";
import { Check, type Entries, Field, Form, Input } from "@/components/ui/form";
import { Loaded } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { Muted } from "@/components/ui/text";
import { ALERT_KINDS, type AlertKind, KINDS } from "@/lib/alerts/kinds";
import { type AlertSettings, alertSettings, getAlertSettings, updateAlertSettings } from "@/lib/alerts/schemas";
import { plural } from "@/lib/base/format";

type Threshold = Exclude<keyof AlertSettings, "off">;

const LABELS: Record<Threshold, string> = {
  minRefusals: "Refusals",
  minRefusalPercent: "Refusals, in percent",
  refusalRise: "Rise in refusals",
  minConnections: "Connections",
  silentHours: "Hours of silence",
  reviewMinutes: "Minutes before review",
};
const THRESHOLDS = Object.keys(LABELS) as Threshold[];

const inWords = (set: AlertSettings): Partial<Record<AlertKind, string>> => ({
  blocked: plural(set.minConnections, "connection"),
  downgrade: plural(set.minConnections, "connection"),
  refusals: `${plural(set.minRefusals, "refusal")}, ${set.minRefusalPercent}% of requests and ${set.refusalRise}× the usual`,
  silentSource: plural(set.silentHours, "hour"),
  awaitingReview: set.reviewMinutes > 0 ? plural(set.reviewMinutes, "minute") : undefined,
});

function RulesForm({ current, onDone }: { current: AlertSettings; onDone(): void }): ReactNode {
  const { params } = useView();
  const write = useWrite(updateAlertSettings);
  function save({ text, has }: Entries): void {
    const thresholds = Object.fromEntries(THRESHOLDS.map((name) => [name, Number(text(name))]));
    write.mutate(
      { params, body: { ...thresholds, off: ALERT_KINDS.filter((kind) => !has(kind)) } },
      { onSuccess: onDone },
    );
  }
  return (
    <Form write={write} submit="Save rules" onSubmit={save}>
      <fieldset aria-label="Rules that are on" className="grid gap-x-3 sm:grid-cols-2">
        {ALERT_KINDS.map((kind) => (
          <Check key={kind} name={kind} defaultChecked={!current.off.includes(kind)}>
            {KINDS[kind].title}
          </Check>
        ))}
      </fieldset>
      <div className="grid gap-3 border-t pt-3 sm:grid-cols-2">
        {THRESHOLDS.map((name) => {
          const { description, minValue, maxValue } = alertSettings.shape[name];
          return (
            <Field key={name} label={LABELS[name]} hint={description}>
              <Input
                name={name}
                type="number"
                step="any"
                required
                min={minValue ?? undefined}
                max={maxValue ?? undefined}
                defaultValue={current[name]}
              />
            </Field>
          );
        })}
      </div>
    </Form>
  );
}

const columnsFor = (set: AlertSettings): Column<AlertKind>[] => [
  { title: "Rule", className: "whitespace-nowrap font-medium", cell: (kind) => KINDS[kind].title },
  { title: "Opens when", className: "min-w-64", cell: (kind) => <Muted>{KINDS[kind].opensWhen}</Muted> },
  { title: "Threshold", cell: (kind) => inWords(set)[kind] ?? <Muted>–</Muted> },
  {
    title: "State",
    numeric: true,
    cell: (kind) => (set.off.includes(kind) ? <Badge>Off</Badge> : <Badge tone="good">On</Badge>),
  },
];

export function RulesCard(): ReactNode {
  const query = useRead(getAlertSettings, { params: useView().params });
  const current = query.data;
  const edit = useMay("administer") && current && (
    <DialogButton
      label="Edit rules"
      title="Alert rules"
      description="For this gateway. A rule that is off resolves its alerts."
    >
      {(close) => <RulesForm current={current} onDone={close} />}
    </DialogButton>
  );
  return (
    <Card title="Rules" actions={edit} flush>
      <Loaded query={query} height={432}>
        {(set) => (
          <Table label="Alert rules" columns={columnsFor(set)} rows={ALERT_KINDS} keyOf={(kind) => kind} empty={null} />
        )}
      </Loaded>
    </Card>
  );
}
