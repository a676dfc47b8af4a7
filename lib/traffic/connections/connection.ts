import { SECOND } from "@/lib/base/time";
import { DISCOVER, INITIALIZE, isCall, opensConnection } from "@/lib/protocol/methods";
import { type Era, HEADERLESS_VERSION, isDated, isModern } from "@/lib/protocol/versions";
import { faultOf, type Handshake, isAccepted, namedVersionOf, refusalOf, roleOf } from "../outcome";
import type { Facts, Sighting } from "../sighting";

export const NEGOTIATION_LASTS: number = 30 * SECOND;
const MAX_STEPS = 6;

/** One request of a negotiation, or the refusal that ended a connection. */
export interface Step {
  method?: string;
  version?: string;
  answered?: string;
  status?: number;
  code?: number;
  refused?: true;
}

/** Which requests may join a connection. */
export type Eras = Era | "both" | "unknown";

/** Who a connection belongs to and what it negotiated. Settled 30 seconds after it opens. */
export interface Connection extends Handshake {
  /** Microseconds since the epoch, nudged apart on ties, so ids sort by opening. */
  id: number;
  openedAt: number;
  caller?: string;
  token?: string;
  session?: string;
  name?: string;
  build?: string;
  eras: Eras;
  /** Opened by a call, with no negotiation in sight. */
  implicit?: true;
  steps: Step[];
  lastStepAt?: number;
  asked?: string;
  /** The version of a successful discovery. */
  discovered?: string;
  /** The `supported` list of its own refusal. */
  supported?: string[];
  /** Why its first attempt failed. */
  cause?: string;
}

/** How things stood last: in order, or with a run of refusals that began at `since`. */
export type Ending = "open" | { kind: "version" | "header" | "counterOffer"; step?: Step; since: number };

/** What a connection has done so far, as far as any rule asks. It holds no counts, so it soon stops changing. */
export interface Progress {
  /** JSON-RPC requests other than the negotiation's: none, one, or more. */
  followUps: 0 | 1 | 2;
  worked?: true;
  /** A call lacked the version header. */
  headerless?: true;
  /** The version of the first modern working call. */
  modernCall?: string;
  ending?: Ending;
}

// With every field, so that all connections have one shape, which the engine reads faster.
export const BLANK_CONNECTION: Connection = {
  ...{ id: 0, openedAt: 0, caller: undefined, token: undefined, session: undefined, name: undefined, build: undefined },
  ...{ eras: "unknown", implicit: undefined, steps: [], lastStepAt: undefined, asked: undefined, answered: undefined },
  ...{ disputed: undefined, discovered: undefined, supported: undefined, cause: undefined },
};
export const NO_PROGRESS: Progress = {
  followUps: 0,
  worked: undefined,
  headerless: undefined,
  modernCall: undefined,
  ending: undefined,
};

/** A connection as it stood at the end of a slice that changed it. */
export interface Segment {
  slice: number;
  connection: Connection;
  progress: Progress;
}

/** It went on to a handshake although its discovery succeeded. A replica's modern call may yet explain that. */
export const awaitsReplica = ({ connection, progress }: Omit<Segment, "slice">): boolean =>
  connection.discovered !== undefined && connection.answered !== undefined && progress.modernCall === undefined;

export const firstIdAt = (time: number): number => time * 1000;

export const admits = ({ eras }: Connection, era: Era): boolean => eras === era || eras === "both";

function stepOf(facts: Facts): Step {
  const { method, answered, status, code } = facts;
  const version = namedVersionOf(facts) ?? facts.refusedVersion;
  const refused = refusalOf(facts) !== undefined || faultOf(facts) !== undefined || (status ?? 0) >= 400 || undefined;
  return { method, version, answered: method === INITIALIZE ? answered : undefined, status, code, refused };
}

function causeOf(facts: Facts): string {
  if (refusalOf(facts) === "version") return "versionRefused";
  return String(
    facts.code === undefined || facts.status === 404 || facts.status === 429 ? (facts.status ?? "refused") : facts.code,
  );
}

/** Takes the next request of the negotiation into the connection. */
export function negotiate(connection: Connection, { time, sender, facts }: Sighting): void {
  const step = stepOf(facts);
  connection.steps = [...connection.steps.slice(0, MAX_STEPS - 1), step];
  connection.lastStepAt = time;
  connection.asked ??= step.version;
  if (connection.name === undefined) Object.assign(connection, { name: sender.name, build: sender.build });
  if (step.refused) {
    connection.cause ??= causeOf(facts);
    connection.supported = facts.supported ?? connection.supported;
  }

  const negotiated = roleOf(facts) === "negotiated";
  if (facts.method === INITIALIZE) {
    connection.eras = connection.discovered === undefined ? "legacy" : "both";
    if (negotiated && step.answered !== undefined) {
      connection.answered = step.answered;
    }
    // A proxy's log shows the session that was issued, but not the answer.
    if (isAccepted(facts)) connection.session = sender.session;
  } else if (facts.method === DISCOVER && negotiated) {
    connection.discovered = step.version;
    // A discovery that succeeded without _meta had it redacted, so its calls will look legacy.
    const redacted = facts.bodySeen && facts.metaVersion === undefined;
    connection.eras = redacted || admits(connection, "legacy") ? "both" : "modern";
  }
}

function endingAfter(ending: Ending | undefined, { time, facts }: Sighting): Ending | undefined {
  const since = typeof ending === "object" ? ending.since : time;
  const refusal = refusalOf(facts);
  if (refusal) return { kind: refusal, step: stepOf(facts), since };
  if (!opensConnection(facts.method)) return roleOf(facts) === "working" ? "open" : ending;
  const counterOffer =
    isAccepted(facts) && facts.asked !== undefined && (facts.answered ?? facts.asked) !== facts.asked;
  return counterOffer ? { kind: "counterOffer", since } : "open";
}

/** Takes a JSON-RPC request into the progress of its connection. */
export function act(progress: Progress, request: Sighting): void {
  const { facts } = request;
  progress.ending = endingAfter(progress.ending, request);
  if (opensConnection(facts.method)) return;
  progress.followUps = progress.followUps === 0 ? 1 : 2;
  if (!isCall(facts.method)) return;
  // Where headers are not logged, a refusal still shows that the gateway fell back on its default.
  if (facts.header === undefined ? facts.refusedVersion === HEADERLESS_VERSION : facts.header === "")
    progress.headerless = true;
  if (roleOf(facts) !== "working") return;
  progress.worked = true;
  const version = namedVersionOf(facts);
  if (isModern(version)) progress.modernCall ??= version;
}

export const isSameProgress = (a: Progress, b: Progress): boolean =>
  a.followUps === b.followUps &&
  a.worked === b.worked &&
  a.headerless === b.headerless &&
  a.modernCall === b.modernCall &&
  (a.ending === b.ending || (typeof a.ending === "object" && JSON.stringify(a.ending) === JSON.stringify(b.ending)));

export function negotiatedBy(
  { answered, discovered }: Connection,
  { modernCall }: Pick<Progress, "modernCall">,
): string | undefined {
  return answered ?? (isDated(discovered) ? discovered : modernCall);
}
