import clsx from "clsx";
import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { ClientLink } from "@/components/clients/client-link";
import { useView } from "@/components/gateways/gateway-context";
import { Version } from "@/components/traffic/versions";
import { Badge } from "@/components/ui/badge";
import { Fact, Facts } from "@/components/ui/card";
import { Time, useClock } from "@/components/ui/clock";
import { Overlay } from "@/components/ui/dialog";
import { Empty, Loaded } from "@/components/ui/states";
import { Copyable, Mono, Muted } from "@/components/ui/text";
import { plural } from "@/lib/base/format";
import { iso } from "@/lib/base/time";
import { getTrace, listRequests, type RequestRow } from "@/lib/traffic/schemas";
import { BLIND_SPOTS, SOURCE_KINDS } from "@/lib/traffic/source-kinds";
import { Outcome } from "./outcome";

type Open = (id: string | null) => unknown;

function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="flex flex-col gap-2 border-t pt-4">
      <h3 className="font-semibold">{title}</h3>
      {children}
    </section>
  );
}

function Trace({ traceId, currentId, onOpen }: { traceId: string; currentId: string; onOpen: Open }): ReactNode {
  const clock = useClock();
  const trace = useRead(getTrace, { params: { ...useView().params, traceId } });
  return (
    <Loaded query={trace} height={40} exact>
      {({ requests, total }) => (
        <ol aria-label="Trace" className="-mx-2">
          {requests.map((request) => (
            <li key={request.id + request.time}>
              <button
                type="button"
                onClick={() => onOpen(request.id)}
                className={clsx(
                  "flex min-h-8 w-full flex-wrap items-center gap-x-3 rounded-md px-2 py-1 text-left hover:bg-page",
                  request.id === currentId && "bg-page ring-1 ring-line",
                )}
              >
                <Muted>{iso(clock.wall(request.time)).slice(11, 23)}</Muted>
                <span className="min-w-0 flex-1 truncate font-mono text-xs">
                  {request.method} <Muted>{request.tool}</Muted>
                </span>
                <Outcome request={request} />
                {!request.answerSeen && request.tool && <Badge>No answer recorded</Badge>}
                {request.mayRepeat && <Badge tone="warn">Possible duplicate side effect</Badge>}
              </button>
            </li>
          ))}
          {total > requests.length && (
            <li className="px-2 text-muted">…and {plural(total - requests.length, "more request")}</li>
          )}
        </ol>
      )}
    </Loaded>
  );
}

function Details({ request, onOpen }: { request: RequestRow; onOpen: Open }): ReactNode {
  const { id, client, build, caller, tool, durationMs, version, basis, why, sources, traceId } = request;
  return (
    <>
      <Facts>
        <Fact name="Request id">
          <Copyable text={id} />
        </Fact>
        <Fact name="Trace id">{traceId && <Copyable text={traceId} />}</Fact>
        <Fact name="Client">
          <ClientLink client={client} />
        </Fact>
        <Fact name="Build">{build}</Fact>
        <Fact name="Caller">{caller}</Fact>
        <Fact name="Tool">{tool && <Mono>{tool}</Mono>}</Fact>
        <Fact name="Outcome">
          <Outcome request={request} /> {durationMs !== null && <Muted>in {durationMs} ms</Muted>}
        </Fact>
      </Facts>
      <Section title="Why it has this version">
        <p className="flex items-center gap-2">
          <Version version={version} />
          <Badge>{basis}</Badge>
        </p>
        <p className="text-muted">{why}</p>
      </Section>
      <Section title="Merged from">
        <Facts>
          {sources.map((name) => (
            <Fact key={name} name={SOURCE_KINDS[name].title}>
              {SOURCE_KINDS[name].sees.map((signal) => BLIND_SPOTS[signal].title).join(" · ")}
            </Fact>
          ))}
        </Facts>
      </Section>
      {traceId && (
        <Section title="Its trace">
          <Trace traceId={traceId} currentId={id} onOpen={onOpen} />
        </Section>
      )}
    </>
  );
}

export function RequestPanel({ id, known, onOpen }: { id: string; known?: RequestRow; onOpen: Open }): ReactNode {
  const search = useRead(listRequests, { params: useView().params, query: { id } }, { enabled: !known });
  const request = known ?? (search.isPlaceholderData ? undefined : search.data?.requests[0]);
  return (
    <Overlay
      place="side"
      title={request?.method ?? "Request"}
      description={request ? <Time time={request.time} to="millisecond" /> : id}
      onClose={() => onOpen(null)}
    >
      {request ? (
        <Details request={request} onOpen={onOpen} />
      ) : (
        <Loaded query={search} exact>
          {() => <Empty title="No request has this id" />}
        </Loaded>
      )}
    </Overlay>
  );
}
