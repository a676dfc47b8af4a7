import type { Era } from "@/lib/protocol/versions";
import { admits, type Connection } from "./connection";

const HANDLES = ["session", "token", "caller"] as const;

/** The connections that a request may join; it takes the latest. */
export interface Lane {
  by: (typeof HANDLES)[number];
  value: string;
  /** `negotiation` is for a request that opens a connection or continues its opening, which only its own key can do. */
  era?: Era | "negotiation";
  /** A request that names its client joins only that client's connections. Empty for connections with no name. */
  name?: string;
  build?: string;
}

const laneKey = ({ by, value, era, name, build = "" }: Lane): string =>
  `${by}\n${value}\n${era}${name === undefined ? "" : `\n${name}\n${name && build}`}`;

/** `latestInLanes` asks the same of the database. */
function isIn({ by, value, era, name, build }: Lane, connection: Connection): boolean {
  if (name !== undefined && (connection.name ?? "") !== name) return false;
  if (name && (connection.build ?? "") !== (build ?? "")) return false;
  if (era === "negotiation") return (connection.token ?? connection.caller) === value;
  return era === undefined ? connection[by] === value : admits(connection, era);
}

/** Connections by lane. Notes each lane whose answer may lie further back than what it was given. */
export class Lanes {
  readonly uncertain = new Map<string, Lane>();
  private readonly stacks: Record<Lane["by"], Map<string, Connection[]>> = {
    session: new Map(),
    token: new Map(),
    caller: new Map(),
  };

  /**
   * @param firstId Every connection with this id or a later one will be added.
   * @param searchedFrom For some lanes, an earlier id of which the same holds.
   */
  constructor(
    private readonly firstId: number,
    private readonly searchedFrom: ReadonlyMap<string, number>,
  ) {}

  /** Again whenever its negotiation goes on, which may give it a session. */
  add(connection: Connection): void {
    for (const by of HANDLES) {
      const value = connection[by];
      if (value === undefined) continue;
      const stack = this.stacks[by].get(value) ?? [];
      const before = stack.findLastIndex(({ id }) => id <= connection.id);
      if (stack.length === 0) this.stacks[by].set(value, [connection]);
      else if (stack[before] !== connection) stack.splice(before + 1, 0, connection);
    }
  }

  /** @param fromId Older connections are of no interest. */
  latest(lane: Lane, fromId: number): Connection | undefined {
    const found = this.stacks[lane.by].get(lane.value)?.findLast((each) => each.id < fromId || isIn(lane, each));
    const reached = Math.max(found?.id ?? 0, fromId);
    if (reached < this.firstId) {
      const key = laneKey(lane);
      if (reached < (this.searchedFrom.get(key) ?? this.firstId)) this.uncertain.set(key, lane);
    }
    return found && found.id >= fromId ? found : undefined;
  }
}
