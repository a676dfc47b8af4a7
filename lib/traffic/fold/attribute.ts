import { itemAt } from "@/lib/base/collections";
import type { Sql } from "@/lib/base/sql";
import type { Claim } from "@/lib/clients/identity";
import { resolveClients } from "@/lib/clients/resolve.sql";
import type { Connection } from "../connections/connection";
import { faultOf, roleOf, versionOf } from "../outcome";
import type { Sender, Sighting } from "../sighting";
import type { Attribution } from "../vocabulary";
import type { Recovery } from "./retries";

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
    const byCaller = this.positions.getOrInsertComputed(name, () => new Map());
    return byCaller.getOrInsertComputed(caller, () => this.list.push({ name, caller }) - 1);
  }
}

export interface Attributed {
  attributions: Attribution[];
  /** By connection id. */
  clientIds: Map<number, number>;
}

const MAX_RECENT = 8;

const isSame = (a: Attribution, b: Attribution): boolean =>
  a.clientId === b.clientId &&
  a.caller === b.caller &&
  a.build === b.build &&
  a.version === b.version &&
  a.basis === b.basis &&
  a.role === b.role &&
  a.fault === b.fault &&
  a.recovered === b.recovered;

/** Gives each request and connection its client, creating clients as needed, and each request its version. */
export async function attribute(
  sql: Sql,
  gatewayKey: number,
  requests: Sighting[],
  links: (Connection | undefined)[],
  connections: Connection[],
  recoveries: ReadonlyMap<Sighting, Recovery>,
): Promise<Attributed> {
  const claims = new Claims();
  const senders = requests.map((request, i) => whoSent(request, links[i]));
  const positions = senders.map((sender) => claims.positionOf(sender));
  for (const connection of connections) claims.positionOf(connection);
  const clientIds = await resolveClients(sql, gatewayKey, claims.list);

  // Requests that are attributed alike share one object, which is then encoded and counted once.
  const recent = new Map<Connection | Sender, Attribution[]>();
  const attributions = requests.map((request, i) => {
    const { facts } = request;
    const { caller, build } = senders[i] as Named;
    const connection = links[i];
    const { version, basis } = versionOf(facts, connection);
    const fault = faultOf(facts);
    const recovery = fault && recoveries.get(request);
    const attribution: Attribution = {
      clientId: clientIds[positions[i] as number] as number,
      caller,
      build,
      connectionId: connection?.id,
      version,
      basis,
      role: roleOf(facts),
      fault,
      recovered: recovery && recovery.at !== undefined,
    };
    const others = recent.getOrInsertComputed(connection ?? request.sender, () => []);
    const same = others.find((other) => isSame(other, attribution));
    if (!same && others.push(attribution) > MAX_RECENT) others.shift();
    return same ?? attribution;
  });
  return {
    attributions,
    clientIds: new Map(connections.map((each) => [each.id, itemAt(clientIds, claims.positionOf(each))])),
  };
}
