import { getOrCreate } from "@/lib/base/collections";
import { HOUR } from "@/lib/base/time";
import { opensConnection } from "@/lib/protocol/methods";
import type { Era } from "@/lib/protocol/versions";
import { eraOf, roleOf } from "../outcome";
import { keyOf, type Sender, type Sighting } from "../sighting";
import {
  type Answers,
  act,
  type Connection,
  type Eras,
  firstIdAt,
  latestAnswers,
  NEGOTIATION_LASTS,
  negotiate,
  type Segment,
} from "./connection";
import { type Lane, Lanes } from "./lanes";

export interface LinkedHour {
  /** The connection of each request, as it stood at the end of the hour. */
  links: (Connection | undefined)[];
  segments: Segment[];
}

const appKey = (key: string, { name = "", build = "" }: Sender): string => `${key}\n${name}\n${name && build}`;

/**
 * Ties requests to connections, hour after hour. What a request joins depends only on earlier requests, and all
 * that is remembered of those is in their segments: so any hour can be linked again from the segments before it.
 */
export class Linker {
  private readonly lanes: Lanes;
  /** The newest connection under each key, and under each key, name and build. */
  private readonly newest = new Map<string, Connection>();
  private readonly worked = new Set<Connection>();
  private readonly answersByKey = new Map<string, Answers>();
  /** Per key, connections that went on to a handshake although their discovery succeeded. */
  private readonly abandonedDiscoveries = new Map<string, Set<Connection>>();

  private hour = 0;
  private lastId = 0;
  private segments = new Map<Connection, Segment>();
  private unconnected = new Map<string, Connection>();

  /** @param earlier The latest segment of every connection of the hour before `from`, and of any older ones. */
  constructor(from: number, earlier: Segment[]) {
    this.lanes = new Lanes(firstIdAt(from - HOUR));
    for (const segment of earlier.toSorted((a, b) => a.connection.id - b.connection.id)) {
      if (segment.connection.eras === "none") continue;
      const connection = { ...segment.connection };
      this.remember(connection);
      if (segment.activity.calls > 0) this.worked.add(connection);
      if (segment.activity.modernCall) this.abandonedDiscoveries.get(keyOf(connection) ?? "")?.delete(connection);
    }
  }

  /** Lanes in which an older connection than those given might have changed the result. */
  get uncertainLanes(): ReadonlyMap<string, Lane> {
    return this.lanes.uncertain;
  }

  /** @param requests Those of one hour, in order. */
  link(hour: number, requests: Sighting[]): LinkedHour {
    this.hour = hour;
    this.lastId = 0;
    this.segments = new Map();
    this.unconnected = new Map();

    const joined = requests.map((request) =>
      opensConnection(request.facts.method) ? this.opener(request) : this.follower(request),
    );
    for (const [connection, segment] of this.segments) {
      segment.connection = { ...connection };
      segment.strays = [...new Set(segment.strays)];
    }
    return {
      links: joined.map((connection) => connection && this.segments.get(connection)?.connection),
      segments: [...this.segments.values()],
    };
  }

  private opener(request: Sighting): Connection | undefined {
    const { sender } = request;
    const key = keyOf(sender);
    if (key === undefined && sender.session === undefined) return undefined;

    const continued = key === undefined ? undefined : this.negotiationContinuedBy(key, request);
    if (continued) this.lanes.remove(continued);
    const connection = continued ?? this.open(request, eraOf(request.facts) ?? "unknown");
    negotiate(connection, request);
    if (key !== undefined) {
      if (request.facts.answered !== undefined)
        connection.disputed = this.isDisputed(key, connection.answered, request.time);
    }
    this.remember(connection);
    act(this.segmentOf(connection, request).activity, request);
    return connection;
  }

  /** A name that a source does not show is no reason to part two requests. */
  private negotiationContinuedBy(key: string, { time, sender }: Sighting): Connection | undefined {
    const nameless = this.newest.get(appKey(key, {}));
    const candidates =
      sender.name === undefined
        ? [this.newest.get(key)]
        : [this.newest.get(appKey(key, sender)), nameless?.name === undefined ? nameless : undefined];
    return candidates.find(
      (connection) => connection && time - connection.openedAt <= NEGOTIATION_LASTS && !this.worked.has(connection),
    );
  }

  private isDisputed(key: string, answered: string | undefined, time: number): true | undefined {
    return this.answersByKey.get(key)?.some(([version, at]) => version !== answered && at > time - HOUR) || undefined;
  }

  private follower(request: Sighting): Connection | undefined {
    const { sender, facts } = request;
    const key = keyOf(sender);
    if (key === undefined && sender.session === undefined) return undefined;

    // GET, DELETE and answers to a server's requests are attributed, and change nothing.
    const isJsonRpc = facts.method !== undefined && facts.verb === undefined;
    const era = isJsonRpc ? eraOf(facts) : undefined;
    const strays: string[] = [];
    const connection =
      this.latestFor(sender, era, strays) ??
      (isJsonRpc && key !== undefined ? this.openImplicitly(request, era) : this.placeholderFor(request));
    const segment = this.segmentOf(connection, request);
    for (const stray of strays) if (segment.strays.at(-1) !== stray) segment.strays.push(stray);
    if (connection.eras === "none") return undefined;

    if (isJsonRpc) act(segment.activity, request);
    if (key !== undefined && roleOf(facts) === "working") {
      this.worked.add(connection);
      if (era === "modern") this.creditReplicas(key, segment, request);
    }
    return connection;
  }

  private latestFor(
    { session, token, caller, name, build }: Sender,
    era: Era | undefined,
    strays: string[],
  ): Connection | undefined {
    const app = era === "modern" && name !== undefined ? { name, build } : undefined;
    if (session !== undefined) {
      const bound = this.lanes.latest({ by: "session", value: session });
      if (bound) return bound;
      strays.push(session);
    }
    if (token !== undefined) {
      const underToken = this.lanes.latest({ by: "token", value: token, era, ...app });
      if (underToken) return underToken;
      strays.push(token);
    }
    return caller === undefined ? undefined : this.lanes.latest({ by: "caller", value: caller, era, ...app });
  }

  /** Replicas share a token, so a modern call vouches for the last hour's successful discoveries under it. */
  private creditReplicas(key: string, { activity }: Segment, request: Sighting): void {
    for (const connection of this.abandonedDiscoveries.get(key) ?? []) {
      if (request.time - connection.openedAt > HOUR) continue;
      this.segmentOf(connection, request).activity.modernCall ??= activity.modernCall;
    }
    this.abandonedDiscoveries.delete(key);
  }

  private open({ time, sender: { caller, token } }: Sighting, eras: Eras): Connection {
    this.lastId = Math.max(this.lastId + 1, firstIdAt(time));
    return { id: this.lastId, openedAt: time, caller, token, eras, steps: [] };
  }

  private openImplicitly(request: Sighting, era: Era | undefined): Connection {
    const connection: Connection = { ...this.open(request, era ?? "unknown"), implicit: true };
    // A modern client may skip discovery, which makes its first call the negotiation.
    if (era === "modern") negotiate(connection, request);
    this.remember(connection);
    return connection;
  }

  private placeholderFor(request: Sighting): Connection {
    const { sender } = request;
    return getOrCreate(this.unconnected, sender.caller ?? "", () => ({
      ...this.open(request, "none"),
      implicit: true,
    }));
  }

  private remember(connection: Connection): void {
    this.lanes.add(connection);
    const key = keyOf(connection);
    if (key === undefined) return;
    for (const name of [key, appKey(key, connection)]) {
      if ((this.newest.get(name)?.id ?? 0) <= connection.id) this.newest.set(name, connection);
    }
    if (connection.discovered !== undefined && connection.answered !== undefined) {
      getOrCreate(this.abandonedDiscoveries, key, () => new Set()).add(connection);
    }
    if (connection.answers) this.answersByKey.set(key, latestAnswers(this.answersByKey.get(key), connection.answers));
  }

  private segmentOf(connection: Connection, { time }: Sighting): Segment {
    return getOrCreate(this.segments, connection, () => ({
      hour: this.hour,
      connection,
      activity: { lastAt: time, followUps: 0, calls: 0 },
      strays: [],
    }));
  }
}
