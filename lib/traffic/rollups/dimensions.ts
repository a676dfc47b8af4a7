import { getOrCreate } from "@/lib/base/collections";
import { isDated } from "@/lib/protocol/versions";
import type { Folded } from "../blocks/blocks.sql";
import type { Finding } from "../connections/findings";
import { authFailureOf } from "../outcome";
import { isProbe } from "../probes";
import { shows } from "../source-kinds";
import { type Attribution, BLOCKING_FAULTS, OTHERS } from "../vocabulary";
import { type Cell, keepCommonest, Tally } from "./tally";

/** Caps on distinct names in one hour. */
const MAX_NAMES = 2000;
const MAX_UNDATED_VERSIONS = 10;
const MAX_VERSIONS = 30;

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

export function splitUsage(value: string): { caller: string; build: string } {
  const [caller = "", build = ""] = value.split("\n");
  return { caller, build };
}

function capVersions(requests: Folded[]): (version: string) => string {
  const versions = requests.map(({ attribution }) => attribution?.version);
  const capUndated = keepCommonest(
    versions.filter((version) => !isDated(version)),
    MAX_UNDATED_VERSIONS,
    OTHERS,
  );
  const capDated = keepCommonest(versions.filter(isDated), MAX_VERSIONS, OTHERS);
  return (version) => capDated(capUndated(version));
}

/** Counts requests of one hour, or of part of one. */
export function countRequests(requests: Folded[]): Cells {
  const cap = (nameOf: (request: Folded) => string | undefined): ((name: string) => string) =>
    keepCommonest(requests.map(nameOf), MAX_NAMES, OTHERS);
  const capBuild = cap(({ attribution }) => attribution?.build);
  const capMethod = cap(({ sighting }) => sighting.facts.method);
  const capTool = cap(({ sighting }) => sighting.facts.tool);
  const capUserAgent = cap(({ sighting }) => sighting.sender.userAgent);
  const capFeature = keepCommonest(
    requests.flatMap(({ sighting }) => sighting.sender.features ?? []),
    MAX_NAMES,
    OTHERS,
  );
  const capVersion = capVersions(requests);

  const [build, method, tool] = [new Tally<Outcome>(), new Tally<Outcome>(), new Tally<Outcome>()];
  const usage = new Tally<Kinds["usage"]>();
  const auth = new Tally<Kinds["auth"]>();
  const trait = new Tally<Kinds["trait"]>();
  const source = new Tally<Kinds["source"]>();
  // One object per kind, which a tally then recognises without comparing it.
  const kinds = new Map<string, [Outcome, Kinds["usage"]]>();
  const sourceKinds = new Map<number, Kinds["source"]>();

  for (const { sighting, attribution } of requests) {
    const { time, facts, sender } = sighting;
    const [hasCaller, ignored] = [attribution?.caller !== undefined, attribution === null];
    const sourceKey = facts.sources * 4 + Number(hasCaller) * 2 + Number(ignored);
    if (!facts.foreign && !(ignored && isProbe(sighting)))
      source.add(
        0,
        "",
        getOrCreate(sourceKinds, sourceKey, () => ({ sources: facts.sources, hasCaller, ignored })),
        time,
      );
    if (!attribution) continue;

    const { clientId, basis, role, fault, recovered } = attribution;
    const version = capVersion(attribution.version);
    const [outcome, use] = getOrCreate(kinds, `${version}\n${basis}${role}${fault}${recovered}${facts.sources}`, () => [
      {
        version,
        role,
        fault,
        recovered,
        noCodes: !shows(facts.sources, "outcome") || undefined,
        noMessages: !shows(facts.sources, "bodies") || undefined,
      },
      { version, basis, role, refused: (fault && BLOCKING_FAULTS.includes(fault) && !recovered) || undefined },
    ]);
    const buildName = capBuild(attribution.build ?? "");
    build.add(clientId, buildName, outcome, time);
    method.add(clientId, capMethod(facts.method ?? facts.verb ?? ""), outcome, time);
    if (facts.tool !== undefined) tool.add(clientId, capTool(facts.tool), outcome, time);
    usage.add(clientId, `${attribution.caller ?? ""}\n${buildName}`, use, time);
    if (fault === "unauthorised") auth.add(clientId, sender.issuer ?? "", authFailureOf(facts) ?? "", time);
    for (const feature of sender.features ?? []) trait.add(clientId, capFeature(feature), "feature", time);
    if (sender.wrapper !== undefined) trait.add(clientId, sender.wrapper, "wrapper", time);
    if (sender.userAgent !== undefined) trait.add(clientId, capUserAgent(sender.userAgent), "userAgent", time);
  }
  return {
    build: build.cells,
    method: method.cells,
    tool: tool.cells,
    usage: usage.cells,
    auth: auth.cells,
    trait: trait.cells,
    source: source.cells,
  };
}

export function countFindings(findings: Finding[]): Cell<Kinds["finding"]>[] {
  const tally = new Tally<Kinds["finding"]>();
  const capBuild = keepCommonest(
    findings.map(({ build }) => build),
    MAX_NAMES,
    OTHERS,
  );
  for (const { clientId, build, kind, cause, openedAt } of findings)
    tally.add(clientId, capBuild(build), { kind, cause }, openedAt);
  return tally.cells;
}
