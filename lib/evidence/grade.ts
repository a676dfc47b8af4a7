import { unique } from "@/lib/base/collections";
import { plural } from "@/lib/base/format";
import { EXTENSION_PREFIX } from "@/lib/protocol/features";
import { CALL_TOOL, DISCOVER, INITIALIZE, LIST_TOOLS, opensConnection } from "@/lib/protocol/methods";
import { byNewest, FIRST_VERSION_WITH_HEADER, isDated, isModern, isNewer } from "@/lib/protocol/versions";
import type { RequestRow } from "@/lib/traffic/schemas";
import { BLOCKING_FAULTS } from "@/lib/traffic/vocabulary";
import type { BuiltIn } from "./catalogue";
import type { Graded, Result } from "./schemas";
import { worstOfEach } from "./status";
import type { Outcome } from "./vocabulary";

/** One request and its answer. A client test sees more of it than a log does. */
export interface Turn extends Pick<RequestRow, "time" | "method" | "tool" | "status" | "code"> {
  version: string;
  basis: RequestRow["basis"];
  role: RequestRow["role"];
  fault: RequestRow["fault"];
  caller?: string | null;
  /** What a handshake asked for. */
  asked?: string;
  features?: string[];
  hasTraceparent?: boolean;
  toolFailed?: boolean;
  /** Its part in an `input_required` round trip. `answered` is a retry that also brings the user's input. */
  roundTrip?: "asked" | "retried" | "answered";
}

const FALLBACKS: [extension: RegExp, BuiltIn][] = [
  [/\/tasks$/, "tasks-fallback"],
  [/\/ui$/, "apps-fallback"],
  [/\/(oauth-client-credentials|enterprise-managed-authorization)$/, "auth-extensions-fallback"],
];

const result = (scenario: BuiltIn, outcome: Outcome, detail: string): Result => ({ scenario, outcome, detail });
const isRefused = ({ fault }: Turn): boolean => fault !== null && BLOCKING_FAULTS.includes(fault);
const succeeded = (turn: Turn): boolean =>
  turn.role === "working" && turn.code === null && !turn.fault && !turn.toolFailed && turn.roundTrip !== "asked";
const told = ({ method, status, code }: Turn): string => `${method} got ${[status, code].filter(Boolean).join(" ")}`;

/** A legacy request is on the version of its handshake, whatever its header says. */
function byAgreedVersion(turns: Turn[]): Map<string, Turn[]> {
  let handshake: string | undefined;
  return Map.groupBy(turns, (turn) => {
    if (turn.method === INITIALIZE && turn.role === "negotiated") handshake = turn.version;
    return isModern(turn.version) || turn.method === INITIALIZE ? turn.version : (handshake ?? turn.version);
  });
}

function gradeHeaders(version: string, turns: Turn[]): Result[] {
  if (isNewer(FIRST_VERSION_WITH_HEADER, version)) return [];
  const sent = turns.filter(({ method }) => method !== INITIALIZE);
  // One refusal that a retry mends is how a client learns of a tool's own headers.
  const mismatch = sent.find(
    ({ fault, method }, i) =>
      fault === "-32020" && !sent.slice(i).some((later) => later.method === method && succeeded(later)),
  );
  const absent = sent.filter(({ basis }) => basis === "assumed").length;
  const other = sent.find((turn) => turn.basis === "stated" && turn.version !== version);
  if (mismatch) return [result("version-header", "failed", `${told(mismatch)}: its headers are missing or wrong.`)];
  if (absent > 0) return [result("version-header", "failed", `${plural(absent, "request")} lacked the header.`)];
  if (other) return [result("version-header", "failed", `${other.method} named ${other.version} instead.`)];
  const accepted = sent.filter(({ role }) => role === "working");
  if (accepted.length === 0) return [];
  return accepted.every(({ basis }) => basis === "stated")
    ? [result("version-header", "passed", `${plural(accepted.length, "call")} named it.`)]
    : [result("version-header", "notTestable", "No source shows the header.")];
}

function gradeCalls(turns: Turn[]): Result[] {
  const calls = turns.filter((turn) => turn.method === CALL_TOOL && succeeded(turn));
  const tools = `Called ${unique(calls.map(({ tool }) => tool ?? "a tool"))
    .slice(0, 10)
    .join(", ")}.`;
  const declared = unique(turns.flatMap(({ features = [] }) => features)).filter((each) =>
    each.startsWith(EXTENSION_PREFIX),
  );
  const seen: [unknown, Result][] = [
    [
      turns.some((turn) => turn.method === LIST_TOOLS && succeeded(turn)),
      result("tool-listing", "passed", "It listed the tools."),
    ],
    [
      true,
      calls.length > 0
        ? result("tool-call", "passed", tools)
        : result("tool-call", "skipped", "No tool call completed."),
    ],
    [calls.some(({ caller }) => caller), result("authenticated-call", "passed", tools)],
    [
      calls.length > 0 && calls.every((call) => call.hasTraceparent),
      result("trace-context", "passed", "Its calls had a traceparent."),
    ],
    ...FALLBACKS.map(([pattern, scenario]): [unknown, Result] => [
      calls.length > 0 && declared.some((extension) => pattern.test(extension)),
      result(scenario, "passed", "It declares the extension, and worked with a server that lacks it."),
    ]),
  ];
  return seen.flatMap(([holds, each]) => (holds ? each : []));
}

function gradeModern(turns: Turn[], isOver: boolean): Result[] {
  const has = (part: Turn["roundTrip"]): boolean => turns.some(({ roundTrip }) => roundTrip === part);
  const malformed = turns.find(({ status, code }) => status === 400 && code === -32602);
  const results: Result[] = [];
  if (malformed) results.push(result("request-meta", "failed", `${told(malformed)}: _meta lacks a required field.`));
  if (turns.some(succeeded)) results.push(result("request-meta", "passed", "Its _meta was accepted."));
  if (has("answered")) results.push(result("elicitation", "passed", "It brought back an answer."));
  if (has("retried") || has("answered"))
    results.push(result("input-required", "passed", "It repeated the call with the same requestState."));
  else if (has("asked"))
    results.push(result("input-required", isOver ? "failed" : "skipped", "It did not repeat the call."));
  return results;
}

/** What a client's requests show for each version. Until they are over, silence is no failure. */
export function grade(turns: Turn[], served: string[], isOver: boolean): Graded[] {
  const byVersion = byAgreedVersion(turns);
  const worksOn = (version: string): boolean =>
    byVersion
      .get(version)
      ?.some((turn) => !opensConnection(turn.method ?? "") && (turn.status ?? 200) < 300 && !turn.fault) ?? false;
  const used = [...byVersion.keys()].filter((version) => isDated(version) && worksOn(version));
  const agreed = turns.filter(({ role }) => role === "negotiated").map(({ version }) => version);
  const refusal = turns.findLast(isRefused);
  const counterOffer = turns.findLast(
    ({ role, asked, version }) => role === "negotiated" && asked && asked !== version,
  );

  function unusedResults(version: string, own: Turn[]): Result[] {
    const instead = used.find((other) => isNewer(version, other));
    const failure: Outcome = isOver ? "failed" : "skipped";
    if (own.some(({ method }) => method === DISCOVER) && instead)
      return [
        result("discovery", "failed", `It asked for this version, which is served, and fell back to ${instead}.`),
      ];
    if (used.length > 0)
      return instead && own.length === 0
        ? [result("discovery", "skipped", `It never asked for this version, and used ${instead}.`)]
        : [];
    if (counterOffer?.version === version)
      return [
        result("discovery", failure, `It asked for ${counterOffer.asked}, was offered this version, and hung up.`),
      ];
    if (agreed.includes(version)) return [result("discovery", "passed", "It agreed on this version.")];
    return refusal
      ? [result("discovery", failure, `It could not connect: ${told(refusal)} on ${refusal.version}.`)]
      : [];
  }

  function usedResults(version: string, own: Turn[]): Result[] {
    const turnedDown = turns.find(
      (turn) => turn.method === DISCOVER && turn.role !== "negotiated" && isNewer(turn.version, version),
    );
    const fellBack = turnedDown && !served.includes(turnedDown.version) && served.length > 0;
    return [
      result(
        "discovery",
        "passed",
        agreed.includes(version) ? "It agreed on this version, and went on." : "It called on this version.",
      ),
      ...(fellBack
        ? [result("fallback", "passed", `Refused ${turnedDown.version}, it went on with this version.`)]
        : []),
      ...gradeCalls(own),
    ];
  }

  return unique([...served, ...used])
    .sort(byNewest)
    .map((version) => {
      const own = byVersion.get(version) ?? [];
      const results = [
        ...(used.includes(version) ? usedResults : unusedResults)(version, own),
        ...gradeHeaders(version, own),
        ...(isModern(version) ? gradeModern(own, isOver) : []),
      ];
      return { version, results: worstOfEach(results) };
    })
    .filter(({ results }) => results.length > 0);
}
