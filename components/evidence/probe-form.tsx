import { type ReactNode, useState } from "react";
import { useRead, useWrite } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { type Entries, Field, Form, Input, Select } from "@/components/ui/form";
import { Link } from "@/components/ui/link";
import { Loaded, Notice } from "@/components/ui/states";
import { Mono } from "@/components/ui/text";
import type { Reply } from "@/lib/base/contract";
import { getProbeTarget, type ProbeCredentials, probeGateway } from "@/lib/evidence/probe/schemas";
import { BAD_TOKENS } from "@/lib/evidence/vocabulary";
import { RecordedRuns } from "./recorded-runs";

type Choice = "server" | "bearer" | "oauth" | "none";

const BAD_TOKEN_TITLES = { expired: "Expired", underScoped: "Under-scoped", wrongIssuer: "Wrong issuer" };
const SERVER_AUTH = {
  none: "none needed",
  bearer: "a bearer token",
  oauth: "OAuth client credentials",
  sigv4: "SigV4",
};

const Secret = ({ label, name, required }: { label: string; name: string; required?: boolean }): ReactNode => (
  <Field label={label}>
    <Input name={name} type="password" autoComplete="off" required={required} />
  </Field>
);

function credentialsIn(kind: Choice, { text }: Entries): ProbeCredentials | undefined {
  if (kind === "server") return undefined;
  const oauth = {
    tokenUrl: text("tokenUrl"),
    clientId: text("clientId"),
    clientSecret: text("clientSecret"),
    scope: text("scope") || undefined,
  };
  return {
    auth: kind === "oauth" ? { kind, ...oauth } : kind === "bearer" ? { kind, token: text("token") } : { kind },
    badTokens: Object.fromEntries(BAD_TOKENS.filter(text).map((name) => [name, text(name)])),
  };
}

function Credentials({ target, close }: { target: Reply<typeof getProbeTarget>; close(): void }): ReactNode {
  const { params } = useView();
  const { url, safeTool, serverAuth } = target;
  const [kind, setKind] = useState<Choice>(serverAuth ? "server" : "bearer");
  const write = useWrite(probeGateway);
  if (write.data) return <RecordedRuns runs={write.data.runs} onLeave={close} />;
  return (
    <Form
      write={write}
      submit="Probe"
      onSubmit={(entries) => write.mutate({ params, body: { credentials: credentialsIn(kind, entries) } })}
    >
      <p className="break-words">
        <Mono>{url}</Mono>
        <span className="block text-muted">
          {safeTool
            ? `It calls ${safeTool.name}, which was named as safe.`
            : "It calls no tool, since none was named as safe."}
        </span>
      </p>
      <Field label="Credentials" hint="Secrets are used once, and are not stored.">
        <Select value={kind} onChange={({ target }) => setKind(target.value as Choice)}>
          {serverAuth && <option value="server">The server's own: {SERVER_AUTH[serverAuth]}</option>}
          <option value="bearer">Bearer token</option>
          <option value="oauth">OAuth client credentials</option>
          <option value="none">None</option>
        </Select>
      </Field>
      {kind === "bearer" && <Secret label="Token" name="token" required />}
      {kind === "oauth" && (
        <div className="grid grid-cols-2 gap-3">
          <Field label="Token address">
            <Input name="tokenUrl" type="url" required />
          </Field>
          <Field label="Scope">
            <Input name="scope" placeholder="Optional" />
          </Field>
          <Field label="Client id">
            <Input name="clientId" required autoComplete="off" />
          </Field>
          <Secret label="Client secret" name="clientSecret" required />
        </div>
      )}
      {kind !== "server" && (
        <details>
          <summary className="font-medium">Bad tokens, which must be denied</summary>
          <div className="mt-2 flex gap-3">
            {BAD_TOKENS.map((name) => (
              <Secret key={name} label={BAD_TOKEN_TITLES[name]} name={name} />
            ))}
          </div>
        </details>
      )}
    </Form>
  );
}

export function ProbeForm({ close }: { close(): void }): ReactNode {
  const { params, href } = useView();
  return (
    <Loaded query={useRead(getProbeTarget, { params })}>
      {(target) =>
        target.url ? (
          <Credentials target={target} close={close} />
        ) : (
          <Notice>
            This gateway's MCP address is not known. An admin can{" "}
            <Link href={href("/evidence/settings")} className="link">
              set it
            </Link>
            . Or probe from your own machine with <Mono>erawatch probe --url ADDRESS</Mono>.
          </Notice>
        )
      }
    </Loaded>
  );
}
