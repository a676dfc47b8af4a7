import { iso } from "@/lib/base/time";
import { clientsById } from "@/lib/clients/read.sql";
import { INITIALIZE } from "@/lib/protocol/methods";
import type { Folded } from "../blocks/codec";
import { inOrder } from "../order";
import type { RequestRow } from "../schemas";
import type { Facts, Sighting } from "../sighting";
import { sourcesIn } from "../source-kinds";
import type { Attribution, Basis } from "../vocabulary";

export interface Counted {
  sighting: Sighting;
  attribution: Attribution;
}

/** The requests that count and match, oldest first. */
export function countedInOrder(requests: Folded[], matches: (request: Counted) => boolean): Counted[] {
  const chosen = requests.filter(
    (request): request is Counted => request.attribution !== null && matches(request as Counted),
  );
  const bySighting = new Map(chosen.map((request) => [request.sighting, request]));
  return inOrder([...bySighting.keys()]).flatMap((sighting) => bySighting.get(sighting) ?? []);
}

function whyStated({ method, answered, asked, header, metaVersion }: Facts): string {
  if (method === INITIALIZE && (answered ?? asked)) {
    if (answered === undefined) return "The handshake asked for it.";
    return asked === undefined || asked === answered
      ? "The gateway answered the handshake with it."
      : `The handshake asked for ${asked}, and the gateway answered with this.`;
  }
  if (!header) return metaVersion ? "The body's _meta names it." : "The gateway's refusal names it.";
  if (metaVersion === undefined) return "The MCP-Protocol-Version header names it.";
  return metaVersion === header
    ? "The header and the body's _meta both name it."
    : `The header names it, though _meta names ${metaVersion}.`;
}

function why(facts: Facts, basis: Basis): string {
  switch (basis) {
    case "stated":
      return whyStated(facts);
    case "assumed":
      return "Headers were logged and this one is absent. The gateway serves such a request as 2025-03-26.";
    case "inferred":
      return "Its connection's handshake answered it. No source shows the header, which the client may have left out.";
    case "era":
      return "It is a legacy request, but no header or undisputed handshake says which version.";
    case "none":
      return "No source shows its header, its handshake, or a body that can be read without doubt.";
  }
}

export async function toRows(requests: Counted[]): Promise<RequestRow[]> {
  const clients = await clientsById(new Set(requests.map(({ attribution }) => attribution.clientId)));
  return requests.map(({ sighting: { requestId, time, traceId, durationMs, facts }, attribution }) => {
    const { clientId, version, basis, role } = attribution;
    const client = clients.get(clientId);
    return {
      id: requestId,
      time: iso(time),
      traceId,
      durationMs,
      client: { id: clientId, name: client?.name ?? "", caller: client?.caller ?? null },
      caller: attribution.caller ?? null,
      build: attribution.build ?? null,
      connectionId: attribution.connectionId ?? null,
      method: facts.method ?? facts.verb ?? null,
      tool: facts.tool ?? null,
      status: facts.status ?? null,
      code: facts.code ?? null,
      version,
      basis,
      why: why(facts, basis),
      role,
      fault: attribution.fault ?? null,
      recovered: attribution.recovered ?? null,
      answerSeen: facts.answerSeen === true,
      sources: sourcesIn(facts.sources),
    };
  });
}
