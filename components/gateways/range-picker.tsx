import { Calendar, ZoomOut } from "lucide-react";
import { Popover } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { setLocalTime, useClock } from "@/components/ui/clock";
import { type Entries, Field, Form, Input, Segmented } from "@/components/ui/form";
import { Ago } from "@/components/ui/text";
import { ceilTo, floorTo, HOUR, iso, type Range } from "@/lib/base/time";
import { useView } from "./gateway-context";
import { PRESETS, type Preset } from "./range";

export function RangePicker(): ReactNode {
  const { gateway, range, choice, setRange } = useView();
  const [isOpen, setOpen] = useState(false);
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
            className="z-30 flex gap-3 rounded-lg border bg-surface p-3 shadow-xl"
          >
            <div className="flex flex-col border-r pr-3">
              {[null, ...(Object.keys(PRESETS) as Preset[])].map((preset) => (
                <Button key={preset} look="ghost" className="justify-start" onClick={() => choose(preset)}>
                  {preset ? PRESETS[preset].title : "Latest data"}
                </Button>
              ))}
              <div className="mt-auto flex pt-2">
                <Segmented
                  label="Time zone"
                  value={clock.isLocal ? "local" : "utc"}
                  options={[
                    ["utc", "UTC"],
                    ["local", "Local"],
                  ]}
                  onChange={(chosen) => setLocalTime(chosen === "local")}
                />
              </div>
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
          </Popover.Content>
        </Popover.Portal>
      </Popover.Root>
      {choice.from && (
        <Button
          aria-label="Zoom out"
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
