import { type ReactNode, useState } from "react";
import { useWrite } from "@/components/api/hooks";
import { useMay } from "@/components/shell/viewer";
import { Field, Form, Input, Options, Select } from "@/components/ui/form";
import { CodeBlock } from "@/components/ui/text";
import { createToken, TOKEN_SCOPES, type TokenScope } from "@/lib/access/schemas";
import { formatDay } from "@/lib/base/format";
import { GatewayField } from "./gateway-field";

export const SCOPES: Record<TokenScope, { title: string; hint: string }> = {
  full: { title: "Full", hint: "Does whatever you may do, in your name." },
  read: { title: "Read only", hint: "For Prometheus, reports and checks in a pipeline." },
  ingest: { title: "Ingest only", hint: "For Firehose, OTLP and uploads. It can read nothing." },
};

const LIFETIMES = { 7: "7 days", 30: "30 days", 90: "90 days", 365: "1 year", 730: "2 years" };

export function NewToken(): ReactNode {
  const write = useWrite(createToken);
  const mayIngest = useMay("ingest");
  const [scope, setScope] = useState<TokenScope>("full");
  if (write.data) {
    return (
      <>
        <CodeBlock text={`export ERAWATCH_URL=${location.origin}\nexport ERAWATCH_TOKEN=${write.data.secret}`} />
        <p className="text-muted">It expires on {formatDay(write.data.expiresAt)}.</p>
      </>
    );
  }
  return (
    <Form
      write={write}
      submit="Create token"
      onSubmit={({ text }) =>
        write.mutate({
          body: { name: text("name"), scope, gatewayId: text("gatewayId") || undefined, days: Number(text("days")) },
        })
      }
    >
      <Field label="Name">
        <Input name="name" required maxLength={100} placeholder="Nightly upload" />
      </Field>
      <Field label="Scope" hint={SCOPES[scope].hint}>
        <Select value={scope} onChange={({ target }) => setScope(target.value as TokenScope)}>
          {TOKEN_SCOPES.filter((each) => mayIngest || each !== "ingest").map((each) => (
            <option key={each} value={each}>
              {SCOPES[each].title}
            </option>
          ))}
        </Select>
      </Field>
      {scope === "ingest" && <GatewayField label="Accept records for" />}
      <Field label="Expires after">
        <Select name="days" defaultValue="90">
          <Options titles={LIFETIMES} />
        </Select>
      </Field>
    </Form>
  );
}
