import { getOrCreate } from "@/lib/base/collections";
import type { Era } from "@/lib/protocol/versions";
import { admits, type Connection } from "./connection";

/** The connections that a request may join; it takes the latest. */
export interface Lane {
  by: "session" | "token" | "caller";
  value: string;
  /** `negotiation` is for a request that opens a connection or continues its opening, which only its own key can do. */
  era?: Era | "negotiation";
  /** A request that names its client joins only that client's connections. Empty for connections with no name. */
  name?: string;
  build?: string;
}

export const laneKey = ({ by, value, era, name, build = "" }: Lane): string =>
  `${by}\n${value}\n${era}${name === undefined ? "" : `\n${name}\n${name && build}`}`;

function lanesOf(connection: Connection): Lane[] {
  const { session, token, name, build } = connection;
  const lanes: Lane[] = session === undefined ? [] : [{ by: "session", value: session }];
  for (const by of ["token", "caller"] as const) {
    const value = connection[by];
    if (value === undefined) continue;
    lanes.push({ by, value });
    if (by === "token" || token === undefined)
      lanes.push({ by, value, era: "negotiation" }, { by, value, era: "negotiation", name: name ?? "", build });
    if (admits(connection, "legacy")) lanes.push({ by, value, era: "legacy" });
    if (!admits(connection, "modern")) continue;
    lanes.push({ by, value, era: "modern" });
    if (name !== undefined) lanes.push({ by, value, era: "modern", name, build });
  }
  return lanes;
}

/** Connections by lane. Notes each lane whose answer may lie further back than what it was given. */
export class Lanes {
  readonly uncertain = new Map<string, Lane>();
  private readonly stacks = new Map<string, Connection[]>();

  /** @param completeFrom The id from which every connection of a lane will be added. */
  constructor(private readonly completeFrom: (laneKey: string) => number) {}

  add(connection: Connection): void {
    for (const lane of lanesOf(connection)) {
      const stack = getOrCreate(this.stacks, laneKey(lane), () => []);
      stack.splice(stack.findLastIndex(({ id }) => id < connection.id) + 1, 0, connection);
    }
  }

  remove(connection: Connection): void {
    for (const lane of lanesOf(connection)) {
      const stack = this.stacks.get(laneKey(lane));
      stack?.splice(stack.lastIndexOf(connection), 1);
    }
  }

  /** @param fromId Older connections are of no interest. */
  latest(lane: Lane, fromId: number): Connection | undefined {
    const key = laneKey(lane);
    const latest = this.stacks.get(key)?.at(-1);
    if (Math.max(latest?.id ?? 0, fromId) < this.completeFrom(key)) this.uncertain.set(key, lane);
    return latest && latest.id >= fromId ? latest : undefined;
  }
}
