import { HOUR } from "@/lib/base/time";
import { opensConnection } from "@/lib/protocol/methods";
import { type Era, isModern } from "@/lib/protocol/versions";
import { eraOf, namedVersionOf, roleOf } from "../outcome";
import { keyOf, type Sender, type Sighting } from "../sighting";
import type { Leans } from "../slices/slices.sql";
import { type Answer, Answers, answerTo } from "./answers";
import {
  act,
  awaitsReplica,
  BLANK_CONNECTION,
  type Connection,
  type Eras,
  firstIdAt,
  isSameProgress,
  NEGOTIATION_LASTS,
  NO_PROGRESS,
  negotiate,
  type Progress,
  type Segment,
} from "./connection";
import { type Lane, Lanes } from "./lanes";

/** A modern call vouches for the discoveries under its key that are no older than this. */
export const REPLICAS_WITHIN: number = HOUR;

/** What linking from some moment on needs to know of the time before it. */
export interface Past {
  /** The last segment of each connection that is known so far. */
  segments: Segment[];
  /** Where the past ends; and for the lanes that were searched, the id from which their connections are all known. */
  firstId: number;
  searchedFrom: ReadonlyMap<string, number>;
  answers: Answer[];
}

export interface LinkedSlice {
  /** The connection of each request. Later slices may still add to its negotiation. */
  links: (Connection | undefined)[];
  segments: Segment[];
  leans: Leans;
}

const replicaHandle = (key: string): string => `${key}\nreplicas`;

/** All that a later slice may have found this connection by. */
export function handlesOf(segment: Segment): string[] {
  const { session, token, caller } = segment.connection;
  const key = keyOf(segment.connection);
  const replicas = key !== undefined && awaitsReplica(segment) ? replicaHandle(key) : undefined;
  return [session, token, caller, replicas].filter((handle) => handle !== undefined);
}

export const isModernCall = ({ facts }: Sighting): boolean =>
  isModern(namedVersionOf(facts)) && roleOf(facts) === "working";

/**
 * Ties requests to connections, slice after slice. What a request joins depends only on earlier requests, and all
 * that is remembered of those is in their segments and answers: so where the slices are cut changes nothing.
 */
export class Linker {
  private readonly lanes: Lanes;
  private readonly answers: Answers;
  private readonly progresses = new Map<Connection, Progress>();
  private readonly awaitingReplica = new Map<string, Set<Connection>>();

  private slice = 0;
  private lastId = 0;
  private leans: Leans = new Map();
  /** How each connection stood when the slice first touched it; nothing, once its negotiation has changed. */
  private touched = new Map<Connection, Progress | undefined>();

  constructor(past: Past) {
    this.lanes = new Lanes(past.firstId, past.searchedFrom);
    this.answers = new Answers(past.answers);
    for (const segment of past.segments.toSorted((a, b) => a.connection.id - b.connection.id)) {
      const connection = { ...segment.connection };
      this.progresses.set(connection, { ...segment.progress });
      this.remember(connection);
    }
  }

  /** Lanes in which an older connection than those given might have changed the result. */
  get uncertainLanes(): ReadonlyMap<string, Lane> {
    return this.lanes.uncertain;
  }

  /** @param requests Those of one slice, in order. */
  link(slice: number, requests: Sighting[]): LinkedSlice {
    this.slice = slice;
    this.lastId = 0;
    this.leans = new Map();
    this.touched = new Map();

    const links = requests.map((request) => {
      if (keyOf(request.sender) === undefined && request.sender.session === undefined) return undefined;
      return opensConnection(request.facts.method) ? this.opener(request) : this.follower(request);
    });
    const segments: Segment[] = [];
    for (const [connection, before] of this.touched) {
      const progress = this.progressOf(connection);
      if (!before || !isSameProgress(before, progress))
        segments.push({ slice, connection: { ...connection }, progress: { ...progress } });
    }
    return { links, segments, leans: this.leans };
  }

  private opener(request: Sighting): Connection {
    const continued = this.negotiationContinuedBy(request);
    const connection = continued ?? this.open(request, eraOf(request.facts) ?? "unknown");
    negotiate(connection, request);
    const answer = answerTo(request);
    if (answer) {
      connection.disputed = this.answers.dispute(answer) || undefined;
      this.answers.add(answer);
    }
    this.touched.set(connection, undefined);
    this.remember(connection);
    act(this.progressOf(connection), request);
    return connection;
  }

  /** A name that a source does not show is no reason to part two requests. */
  private negotiationContinuedBy({ time, sender }: Sighting): Connection | undefined {
    const { token, name, build } = sender;
    const value = keyOf(sender);
    if (value === undefined) return undefined;
    const by = token === undefined ? "caller" : "token";
    for (const each of name === undefined ? [name] : [name, ""]) {
      const connection = this.latestIn(
        { by, value, era: "negotiation", name: each, build: each && build },
        time - NEGOTIATION_LASTS,
      );
      if (connection && !this.progressOf(connection).worked) return connection;
    }
    return undefined;
  }

  private follower(request: Sighting): Connection | undefined {
    const { sender, facts } = request;
    // GET, DELETE and answers to a server's requests are attributed, and change nothing.
    if (facts.method === undefined || facts.verb !== undefined) return this.latestFor(sender, undefined);

    const key = keyOf(sender);
    const era = eraOf(facts);
    const connection =
      this.latestFor(sender, era) ?? (key === undefined ? undefined : this.openImplicitly(request, era));
    if (connection) act(this.touch(connection), request);
    if (key !== undefined && isModernCall(request)) this.creditReplicas(key, request);
    return connection;
  }

  private latestFor({ session, token, caller, name, build }: Sender, era: Era | undefined): Connection | undefined {
    const isNamed = era === "modern" && name !== undefined;
    const latestBy = (by: Lane["by"], value: string | undefined): Connection | undefined =>
      value === undefined ? undefined : this.latestIn(isNamed ? { by, value, era, name, build } : { by, value, era });
    const bound = session === undefined ? undefined : this.latestIn({ by: "session", value: session });
    return bound ?? latestBy("token", token) ?? latestBy("caller", caller);
  }

  private latestIn(lane: Lane, since: number = 0): Connection | undefined {
    const latest = this.lanes.latest(lane, firstIdAt(since));
    this.lean(lane.value, latest?.openedAt ?? since);
    return latest;
  }

  private lean(handle: string, since: number): void {
    if (since < this.slice && since < (this.leans.get(handle) ?? this.slice)) this.leans.set(handle, since);
  }

  /** Replicas share a token, so a modern call vouches for the last hour's successful discoveries under it. */
  private creditReplicas(key: string, { time, facts }: Sighting): void {
    this.lean(replicaHandle(key), time - REPLICAS_WITHIN);
    for (const connection of this.awaitingReplica.get(key) ?? []) {
      if (time - connection.openedAt <= REPLICAS_WITHIN) this.touch(connection).modernCall ??= namedVersionOf(facts);
    }
    this.awaitingReplica.delete(key);
  }

  private open({ time, sender: { caller, token } }: Sighting, eras: Eras): Connection {
    this.lastId = Math.max(this.lastId + 1, firstIdAt(time));
    return { ...BLANK_CONNECTION, id: this.lastId, openedAt: time, caller, token, eras };
  }

  private openImplicitly(request: Sighting, era: Era | undefined): Connection {
    const connection: Connection = { ...this.open(request, era ?? "unknown"), implicit: true };
    // A modern client may skip discovery, which makes its first call the negotiation.
    if (era === "modern") negotiate(connection, request);
    this.touched.set(connection, undefined);
    this.remember(connection);
    return connection;
  }

  private remember(connection: Connection): void {
    this.lanes.add(connection);
    const key = keyOf(connection);
    if (key !== undefined && awaitsReplica({ connection, progress: this.progressOf(connection) }))
      this.awaitingReplica.getOrInsertComputed(key, () => new Set()).add(connection);
  }

  private progressOf(connection: Connection): Progress {
    return this.progresses.getOrInsertComputed(connection, () => ({ ...NO_PROGRESS }));
  }

  /** The progress of a connection, to be changed. */
  private touch(connection: Connection): Progress {
    const progress = this.progressOf(connection);
    if (!this.touched.has(connection)) this.touched.set(connection, { ...progress });
    return progress;
  }
}
