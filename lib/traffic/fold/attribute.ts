import { getOrCreate, itemAt } from "@/lib/base/collections";
import type { Sql } from "@/lib/base/sql";
import type { Claim } from "@/lib/clients/identity";
import { resolveClients } from "@/lib/clients/resolve.sql";
import type { Connection } from "../connections/connection";
import type { LinkedHour } from "../connections/linker";
import type { StoredSegment } from "../connections/segments.sql";
import { faultOf, roleOf, versionOf } from "../outcome";
import type { Sender, Sighting } from "../sighting";
import type { Attribution } from "../vocabulary";

type Named = Pick<Sender, "name" | "build" | "caller">;

/** A request speaks for itself where it can, and else its connection speaks for it. */
function whoSent({ sender }: Sighting, connection: Connection | undefined): Named {
  const { name, build } = sender.name === undefined && connection ? connection : sender;
  return { name, build, caller: sender.caller ?? connection?.caller };
}

class Claims {
  readonly list: Claim[] = [];
  private readonly positions = new Map<string, Map<string, number>>();

  positionOf({ name = "", caller = "" }: Named): number {
    const byCaller = getOrCreate(this.positions, name, () => new Map());
    return getOrCreate(byCaller, caller, () => this.list.push({ name, caller }) - 1);
  }
}

export interface AttributedHour {
  attributions: Attribution[];
  segments: StoredSegment[];
}

/** Gives each request and segment its client, creating clients as needed, and each request its version. */
export async function attribute(
  sql: Sql,
  gatewayKey: number,
  hours: (LinkedHour & { requests: Sighting[] })[],
  recovered: ReadonlyMap<Sighting, boolean>,
): Promise<AttributedHour[]> {
  const claims = new Claims();
  const senders = hours.map(({ requests, links }) => requests.map((request, i) => whoSent(request, links[i])));
  const positions = senders.map((ofHour) => ofHour.map((sender) => claims.positionOf(sender)));
  const isPlaceholder = ({ eras }: Connection): boolean => eras === "none";
  for (const { connection } of hours.flatMap(({ segments }) => segments))
    if (!isPlaceholder(connection)) claims.positionOf(connection);
  const clientIds = await resolveClients(sql, gatewayKey, claims.list);

  return hours.map(({ requests, links, segments }, h) => ({
    attributions: requests.map((request, i) => {
      const { caller, build } = itemAt(itemAt(senders, h), i);
      const { version, basis } = versionOf(request.facts, links[i]);
      return {
        clientId: itemAt(clientIds, itemAt(itemAt(positions, h), i)),
        caller,
        build,
        connectionId: links[i]?.id,
        version,
        basis,
        role: roleOf(request.facts),
        fault: faultOf(request.facts),
        recovered: recovered.get(request),
      };
    }),
    segments: segments.map((segment) => ({
      ...segment,
      clientId: isPlaceholder(segment.connection) ? 0 : itemAt(clientIds, claims.positionOf(segment.connection)),
    })),
  }));
}
