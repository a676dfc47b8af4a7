import { BellOff, Check } from "lucide-react";
import type { ReactNode } from "react";
import { useWrite } from "@/components/api/hooks";
import { useMay } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Ago } from "@/components/ui/clock";
import { DialogButton } from "@/components/ui/dialog";
import { Field, Form, Options, Select } from "@/components/ui/form";
import { Failure } from "@/components/ui/states";
import { type Alert, updateAlert } from "@/lib/alerts/schemas";

const SILENCES = { 1: "1 hour", 8: "8 hours", 24: "1 day", 168: "1 week", 720: "30 days" };

export function ResponseBadges({ alert: { acknowledgedBy, silencedUntil } }: { alert: Alert }): ReactNode {
  return (
    <div className="mt-1 flex flex-wrap gap-1 empty:hidden">
      {acknowledgedBy && (
        <Badge>
          <Check /> Acknowledged by {acknowledgedBy}
        </Badge>
      )}
      {silencedUntil && (
        <Badge>
          <BellOff /> Silence ends <Ago time={silencedUntil} />
        </Badge>
      )}
    </div>
  );
}

export function AlertResponse({ alert }: { alert: Alert }): ReactNode {
  const { id, title, acknowledgedBy, silencedUntil } = alert;
  const write = useWrite(updateAlert);
  const params = { alertId: id };
  const silence = (
    <DialogButton
      label="Silence"
      look="ghost"
      title={`Silence: ${title}`}
      description="It sends nothing new for that long, even if it resolves and opens again. If it is open and unacknowledged afterwards, it is sent once more."
    >
      {() => (
        <Form
          write={write}
          submit="Silence"
          onSubmit={({ text }) => write.mutate({ params, body: { silenceHours: Number(text("hours")) } })}
        >
          <Field label="For">
            <Select name="hours" defaultValue="24">
              <Options titles={SILENCES} />
            </Select>
          </Field>
        </Form>
      )}
    </DialogButton>
  );
  return (
    <div className="flex items-center justify-end gap-1">
      <Failure error={write.error} />
      {useMay("manage") && (
        <>
          <Button
            look={acknowledgedBy ? "ghost" : "plain"}
            onClick={() => write.mutate({ params, body: { acknowledged: !acknowledgedBy } })}
          >
            {acknowledgedBy ? "Take back" : "Acknowledge"}
          </Button>
          {silencedUntil ? (
            <Button look="ghost" onClick={() => write.mutate({ params, body: { silenceHours: 0 } })}>
              Unsilence
            </Button>
          ) : (
            silence
          )}
        </>
      )}
    </div>
  );
}
