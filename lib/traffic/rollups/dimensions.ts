import type { Folded } from "../blocks/codec";
import type { Finding } from "../connections/findings";
import { authFailureOf } from "../outcome";
import { isProbe } from "../probes";
import { shows } from "../source-kinds";
import { type Attribution, BLOCKING_FAULTS } from "../vocabulary";
import { capped } from "./caps";
import { type Cell, Tally } from "./tally";

export interface Outcome extends Pick<Attribution, "version" | "role" | "fault" | "recovered"> {
  /** No source of the request shows error codes; none shows error messages. */
  noCodes?: boolean;
  noMessages?: boolean;
}

/** What each dimension counts by, beside the client and the value named here. */
export interface Kinds {
  build: Outcome;
  method: Outcome;
  tool: Outcome;
  /** Value: the caller and the build, on a line each. `refused` is for its version or headers, with no retry that worked. */
  usage: Pick<Attribution, "version" | "basis" | "role"> & { refused?: boolean };
  /** Value: the token's issuer. Kind: the cause. */
  auth: string;
  trait: "feature" | "wrapper" | "userAgent";
  /** For no client. `ignored` records joined nothing and do not count. */
  source: { sources: number; hasCaller: boolean; ignored: boolean };
  /** Value: the build. */
  finding: Pick<Finding, "kind" | "cause">;
}

export type Dimension = keyof Kinds;
export type RequestDimension = Exclude<Dimension, "finding">;
export type Cells = { [Name in RequestDimension]: Cell<Kinds[Name]>[] };

export const REQUEST_DIMENSIONS: RequestDimension[] = ["build", "method", "tool", "usage", "auth", "trait", "source"];

export const joinUsage = (caller: string, build: string): string => `${caller}\n${build}`;

export function splitUsage(value: string): { caller: string; build: string } {
  const end = value.indexOf("\n");
  return end < 0 ? { caller: value, build: "" } : { caller: value.slice(0, end), build: value.slice(end + 1) };
}

interface KindsOfRequest {
  outcome: Outcome;
  use: Kinds["usage"];
}

function kindsOf({ version, basis, role, fault, recovered }: Attribution, sources: number): KindsOfRequest {
  const [noCodes, noMessages] = [!shows(sources, "outcome") || undefined, !shows(sources, "bodies") || undefined];
  return {
    outcome: { version, role, fault, recovered, noCodes, noMessages },
    use: { version, basis, role, refused: (fault && BLOCKING_FAULTS.includes(fault) && !recovered) || undefined },
  };
}

/** Counts the requests of a slice, or of part of one. */
export function countRequests(requests: Folded[]): Cells {
  const [build, method, tool] = [new Tally<Outcome>(), new Tally<Outcome>(), new Tally<Outcome>()];
  const usage = new Tally<Kinds["usage"]>();
  const auth = new Tally<Kinds["auth"]>();
  const trait = new Tally<Kinds["trait"]>();
  const source = new Tally<Kinds["source"]>();
  // One object per kind, which a tally then recognises without comparing it.
  const kinds = new Map<string, KindsOfRequest>();
  const byAttribution = new Map<Attribution, KindsOfRequest & { sources: number; user: string }>();
  const sourceKinds = new Map<number, Kinds["source"]>();

  for (const { sighting, attribution } of requests) {
    const { time, facts, sender } = sighting;
    const hasCaller = attribution?.caller !== undefined;
    const ignored = attribution === null;
    const sourceKey = facts.sources * 4 + Number(hasCaller) * 2 + Number(ignored);
    if (!facts.foreign && !(ignored && isProbe(sighting)))
      source.add(
        0,
        "",
        sourceKinds.getOrInsertComputed(sourceKey, () => ({ sources: facts.sources, hasCaller, ignored })),
        time,
      );
    if (!attribution) continue;

    const { clientId, fault } = attribution;
    let known = byAttribution.get(attribution);
    if (known?.sources !== facts.sources) {
      const { version, basis, role, recovered, caller = "", build = "" } = attribution;
      const key = `${version}\n${basis}${role}${fault}${recovered}${facts.sources}`;
      const user = joinUsage(caller, build);
      const { outcome, use } = kinds.getOrInsertComputed(key, () => kindsOf(attribution, facts.sources));
      known = { outcome, use, sources: facts.sources, user };
      byAttribution.set(attribution, known);
    }
    const { outcome, use, user } = known;
    build.add(clientId, attribution.build ?? "", outcome, time);
    method.add(clientId, facts.method ?? facts.verb ?? "", outcome, time);
    if (facts.tool !== undefined) tool.add(clientId, facts.tool, outcome, time);
    usage.add(clientId, user, use, time);
    if (fault === "unauthorised") auth.add(clientId, sender.issuer ?? "", authFailureOf(facts) ?? "", time);
    for (const feature of sender.features ?? []) trait.add(clientId, feature, "feature", time);
    if (sender.wrapper !== undefined) trait.add(clientId, sender.wrapper, "wrapper", time);
    if (sender.userAgent !== undefined) trait.add(clientId, sender.userAgent, "userAgent", time);
  }
  return {
    build: capped("build", build.cells),
    method: capped("method", method.cells),
    tool: capped("tool", tool.cells),
    usage: capped("usage", usage.cells),
    auth: capped("auth", auth.cells),
    trait: capped("trait", trait.cells),
    source: source.cells,
  };
}

export function countFindings(findings: Finding[]): Cell<Kinds["finding"]>[] {
  const tally = new Tally<Kinds["finding"]>();
  const kinds = new Map<string, Kinds["finding"]>();
  for (const { clientId, build, kind, cause, openedAt } of findings)
    tally.add(
      clientId,
      build,
      kinds.getOrInsertComputed(kind + cause, () => ({ kind, cause })),
      openedAt,
    );
  return capped("finding", tally.cells);
}
