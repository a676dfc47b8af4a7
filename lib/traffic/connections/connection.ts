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

/** Which requests may join a connection. `none` marks requests that found no connection and cannot open one. */
export type Eras = Era | "both" | "unknown" | "none";

/** Versions that handshakes were answered with, and when last. */
export type Answers = [version: string, at: number][];

/** The latest two that differ, which is enough to tell whether any differs from a given one. */
export function latestAnswers(a: Answers = [], b: Answers = []): Answers {
  const [latest, ...earlier] = [...a, ...b].sort(([, x], [, y]) => y - x);
  const other = earlier.find(([version]) => version !== latest?.[0]);
  return [latest, other].filter((answer) => answer !== undefined);
}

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
  answers?: Answers;
  /** The version of a successful discovery. */
  discovered?: string;
  /** The `supported` list of its own refusal. */
  supported?: string[];
  /** Why its first attempt failed. */
  cause?: string;
}

/** How things stood last: in order, or with a run of refusals that began at `since`. */
export type Ending =
  "open" | { kind: "version" | "header" | "counterOffer"; step?: Step; since: number; afterOpen?: true };

function followedBy(ending: Ending | undefined, next: Ending | undefined): Ending | undefined {
  if (ending === undefined || next === undefined || next === "open" || next.afterOpen) return next ?? ending;
  return ending === "open"
    ? { ...next, afterOpen: true }
    : { ...next, since: ending.since, afterOpen: ending.afterOpen };
}

/** What a connection did in some stretch of time. */
export interface Activity {
  lastAt: number;
  /** JSON-RPC requests other than the negotiation's. */
  followUps: number;
  calls: number;
  /** Calls that lacked the version header. */
  headerless?: number;
  /** The version of the first modern working call. */
  modernCall?: string;
  ending?: Ending;
}

/** One connection during one hour. */
export interface Segment {
  hour: number;
  connection: Connection;
  activity: Activity;
  /** Tokens and sessions that matched no connection. An opener that arrives late may claim them. */
  strays: string[];
}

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
      connection.answers = latestAnswers(connection.answers, [[step.answered, time]]);
      connection.session = sender.session;
    }
  } else if (facts.method === DISCOVER && negotiated) {
    connection.discovered = step.version;
    // A discovery that succeeded without _meta had it redacted, so its calls will look legacy.
    const redacted = facts.bodySeen && facts.metaVersion === undefined;
    connection.eras = redacted || admits(connection, "legacy") ? "both" : "modern";
  }
}

function endingAfter({ time, facts }: Sighting): Ending | undefined {
  const refusal = refusalOf(facts);
  if (refusal) return { kind: refusal, step: stepOf(facts), since: time };
  if (!opensConnection(facts.method)) return roleOf(facts) === "working" ? "open" : undefined;
  const counterOffer =
    isAccepted(facts) && facts.asked !== undefined && (facts.answered ?? facts.asked) !== facts.asked;
  return counterOffer ? { kind: "counterOffer", since: time } : "open";
}

/** Takes a JSON-RPC request into the activity of its connection. */
export function act(activity: Activity, request: Sighting): void {
  const { time, facts } = request;
  activity.lastAt = Math.max(activity.lastAt, time);
  activity.ending = followedBy(activity.ending, endingAfter(request));
  if (opensConnection(facts.method)) return;
  activity.followUps++;
  if (!isCall(facts.method)) return;
  // Where headers are not logged, a refusal still shows that the gateway fell back on its default.
  const headerless = facts.header === undefined ? facts.refusedVersion === HEADERLESS_VERSION : facts.header === "";
  if (headerless) activity.headerless = (activity.headerless ?? 0) + 1;
  if (roleOf(facts) !== "working") return;
  activity.calls++;
  const version = namedVersionOf(facts);
  if (isModern(version)) activity.modernCall ??= version;
}

/** A connection's whole activity, from that of its hours in order. */
export const totalActivity = (activities: Activity[]): Activity =>
  activities.reduce((total, next) => ({
    lastAt: next.lastAt,
    followUps: total.followUps + next.followUps,
    calls: total.calls + next.calls,
    headerless: (total.headerless ?? 0) + (next.headerless ?? 0),
    modernCall: total.modernCall ?? next.modernCall,
    ending: followedBy(total.ending, next.ending),
  }));

export function negotiatedBy({ answered, discovered }: Connection, { modernCall }: Activity): string | undefined {
  return answered ?? (isDated(discovered) ? discovered : modernCall);
}
