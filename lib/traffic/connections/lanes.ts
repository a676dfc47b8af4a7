import { getOrCreate } from "@/lib/base/collections";
import type { Era } from "@/lib/protocol/versions";
import { admits, type Connection } from "./connection";

/** The connections that a request may join; it takes the latest. */
export interface Lane {
  by: "session" | "token" | "caller";
  value: string;
  era?: Era;
  /** A request that names its client joins only that client's connections. */
  name?: string;
  build?: string;
}

export const laneKey = ({ by, value, era = "" as Era, name = "", build = "" }: Lane): string =>
  `${by}\n${value}\n${era}\n${name}\n${name && build}`;

function lanesOf(connection: Connection): Lane[] {
  const { session, name, build } = connection;
  const lanes: Lane[] = session === undefined ? [] : [{ by: "session", value: session }];
  for (const by of ["token", "caller"] as const) {
    const value = connection[by];
    if (value === undefined) continue;
    lanes.push({ by, value });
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

  /** @param completeFrom Every connection with this id or a later one will be added. */
  constructor(private readonly completeFrom: number) {}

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

  latest(lane: Lane): Connection | undefined {
    const key = laneKey(lane);
    const latest = this.stacks.get(key)?.at(-1);
    if (!latest || latest.id < this.completeFrom) this.uncertain.set(key, lane);
    return latest;
  }
}
