import { useQueryClient } from "@tanstack/react-query";
import { Calendar, RefreshCw, ZoomOut } from "lucide-react";
import { Popover } from "radix-ui";
import { type ReactNode, useState } from "react";
import { REFRESH, REFRESH_CHOICES } from "@/components/api/refresh";
import { Button } from "@/components/ui/button";
import { Ago, useClock, ZONE } from "@/components/ui/clock";
import { type Entries, Field, Form, Input, Segmented } from "@/components/ui/form";
import { Muted } from "@/components/ui/text";
import { ceilTo, floorTo, HOUR, iso, type Range } from "@/lib/base/time";
import { useView } from "./gateway-context";
import { PRESETS, type Preset } from "./range";

function Preferences(): ReactNode {
  const queries = useQueryClient();
  return (
    <div className="col-span-2 grid grid-cols-[1fr_auto] items-center justify-items-start gap-2 border-t pt-3">
      <Muted>Time zone</Muted>
      <Segmented
        label="Time zone"
        value={ZONE.use()}
        options={[
          ["utc", "UTC"],
          ["local", "Local"],
        ]}
        onChange={ZONE.set}
      />
      <Muted>Refresh every</Muted>
      <Segmented
        label="Refresh every"
        value={REFRESH.use()}
        options={REFRESH_CHOICES.map((choice) => [choice, choice])}
        onChange={(choice) => {
          REFRESH.set(choice);
          // A read takes up the new interval when it next runs.
          void queries.invalidateQueries();
        }}
      />
    </div>
  );
}

export function RangePicker(): ReactNode {
  const { gateway, range, choice, setRange } = useView();
  const [isOpen, setOpen] = useState(false);
  const queries = useQueryClient();
  const clock = useClock();
  const zone = clock.zoneAt(range.to);
  const shortTime = (time: number): string => clock.minute(time).replace(" 00:00", "");
  const length = range.to - range.from;

  function choose(chosen: Range | Preset | null): void {
    setRange(chosen);
    setOpen(false);
  }

  function chooseEntered({ text }: Entries): void {
    const [from, to] = [clock.parse(text("from")), clock.parse(text("to"))];
    if (from >= to) throw new Error("The start must come before the end.");
    choose({ from, to });
  }

  return (
    <>
      {gateway.lastAt && (
        <span className="text-muted text-xs max-lg:hidden">
          Latest request <Ago time={gateway.lastAt} />
        </span>
      )}
      <Button look="ghost" aria-label="Refresh" title="Refresh" onClick={() => queries.invalidateQueries()}>
        <RefreshCw />
      </Button>
      <Popover.Root open={isOpen} onOpenChange={setOpen}>
        <Popover.Trigger asChild>
          <Button>
            <Calendar />
            {choice.last ? PRESETS[choice.last].title : `${shortTime(range.from)} to ${shortTime(range.to)} ${zone}`}
          </Button>
        </Popover.Trigger>
        <Popover.Portal>
          <Popover.Content
            aria-label="Time range"
            align="end"
            sideOffset={6}
            collisionPadding={8}
            className="z-30 grid max-w-[calc(100vw-1rem)] grid-cols-[auto_minmax(0,1fr)] gap-3 rounded-lg border bg-surface p-3 shadow-xl"
          >
            <div className="flex flex-col border-r pr-3">
              {[null, ...(Object.keys(PRESETS) as Preset[])].map((preset) => (
                <Button key={preset} look="ghost" className="justify-start" onClick={() => choose(preset)}>
                  {preset ? PRESETS[preset].title : "Latest data"}
                </Button>
              ))}
            </div>
            <Form key={zone} submit="Apply" onSubmit={chooseEntered}>
              <Field label={`From (${zone})`}>
                <Input
                  name="from"
                  type="datetime-local"
                  required
                  defaultValue={iso(clock.wall(range.from)).slice(0, 16)}
                />
              </Field>
              <Field label={`To (${zone})`}>
                <Input name="to" type="datetime-local" required defaultValue={iso(clock.wall(range.to)).slice(0, 16)} />
              </Field>
            </Form>
            <Preferences />
          </Popover.Content>
        </Popover.Portal>
      </Popover.Root>
      {choice.from && (
        <Button
          aria-label="Zoom out"
          title="Zoom out"
          onClick={() =>
            setRange({
              from: floorTo(range.from - length, HOUR),
              to: ceilTo(Math.min(range.to + length, Math.max(Date.now(), range.to)), HOUR),
            })
          }
        >
          <ZoomOut />
        </Button>
      )}
    </>
  );
}
