import { isDeepStrictEqual } from "node:util";
import { plural } from "@/lib/base/format";
import { isObject, type Json, list, object, versionText } from "@/lib/ingest/formats/values";
import { CALL_TOOL, DISCOVER, ERROR_CODES, LIST_TOOLS } from "@/lib/protocol/methods";
import { FIRST_VERSION_WITH_HEADER, HEADERLESS_VERSION, isModern, isNewer } from "@/lib/protocol/versions";
import type { BuiltIn } from "../catalogue";
import type { Result, SafeTool } from "../schemas";
import { BAD_TOKENS } from "../vocabulary";
import { anonymous, bearer } from "./authorise";
import type { Conversation, Twist } from "./conversation";
import type { ProbeCredentials } from "./schemas";
import type { Answer } from "./wire";

export interface Plan {
  listed: string[];
  safeTool?: SafeTool | null;
  credentials: ProbeCredentials;
}

const UNKNOWN_VERSIONS = { legacy: "2020-01-01", modern: "2099-01-01" };
const TOKEN_SCENARIOS = {
  expired: "token-expired",
  underScoped: "token-under-scoped",
  wrongIssuer: "token-wrong-issuer",
} as const;

/** The endpoint's own words are never kept: they may quote a token. */
const told = ({ status, code, result }: Answer): string =>
  `HTTP ${status}${code !== undefined ? ` and ${code}` : result ? " and a result" : ""}`;

/** Passed, unless one of the faults holds. */
function unless(scenario: BuiltIn, faults: (string | false)[], seen: string): Result {
  const found = faults.filter(Boolean).join(" ");
  return { scenario, outcome: found ? "failed" : "passed", detail: found || seen };
}

const skipped = (scenario: BuiltIn, detail: string): Result => ({ scenario, outcome: "skipped", detail });

function refused(scenario: BuiltIn, what: string, answer: Answer, status: number, code?: number): Result {
  const isRight = answer.status === status && (code === undefined || answer.code === code);
  const expected = told({ ...answer, status, code, result: undefined });
  return unless(
    scenario,
    [!isRight && `${what} got ${told(answer)}, not ${expected}.`],
    `${what} got ${told(answer)}.`,
  );
}

function cacheHints(method: string, { ttlMs, cacheScope }: Json): Result[] {
  const hasTtl = Number.isInteger(ttlMs) && Number(ttlMs) >= 0;
  const hasScope = cacheScope === "public" || cacheScope === "private";
  return [
    unless("cache-ttl", [!hasTtl && `${method} has no valid ttlMs.`], `${method} has ttlMs ${Number(ttlMs)}.`),
    unless("cache-scope", [!hasScope && `${method} has no valid cacheScope.`], `${method} is ${String(cacheScope)}.`),
  ];
}

export const agreesTo = (version: string, { result }: Answer): boolean =>
  isModern(version) ? list(result?.supportedVersions).includes(version) : result?.protocolVersion === version;

function checkOpening(version: string, answer: Answer): Result[] {
  const { result } = answer;
  const method = isModern(version) ? DISCOVER : "The handshake";
  if (!result) return [unless("discovery", [`${method} got ${told(answer)}, though this version is listed.`], "")];
  const disagreement = isModern(version)
    ? `${method} does not list this version.`
    : `${method} was answered with ${versionText(result.protocolVersion) ?? "no version"}.`;
  const faults = [
    !agreesTo(version, answer) && disagreement,
    !isObject(result.capabilities) && `${method} has no capabilities.`,
    isModern(version)
      ? result.resultType !== "complete" && `${method} has no resultType.`
      : typeof object(result.serverInfo).name !== "string" && `${method} has no serverInfo.`,
  ];
  return [
    unless("discovery", faults, `${method} agreed to it.`),
    ...(isModern(version) ? cacheHints(method, result) : []),
  ];
}

async function checkListing(talk: Conversation): Promise<Result[]> {
  const answer = await talk.request(LIST_TOOLS);
  const { result } = answer;
  if (!result) return [unless("tool-listing", [`${LIST_TOOLS} got ${told(answer)}.`], "")];
  const tools = list(result.tools).map(object);
  const faults = [
    !Array.isArray(result.tools) && "The result has no tools.",
    tools.some(({ name, inputSchema }) => typeof name !== "string" || !isObject(inputSchema)) &&
      "A tool lacks its name or inputSchema.",
    isModern(talk.version) && result.resultType !== "complete" && `${LIST_TOOLS} has no resultType.`,
  ];
  const results = [unless("tool-listing", faults, `It lists ${plural(tools.length, "tool")}.`)];
  if (!isNewer(FIRST_VERSION_WITH_HEADER, talk.version))
    results.push(unless("version-header", [], "A request with this version in its header was served."));
  if (!isModern(talk.version)) return results;

  const namesIn = (listing?: Json): unknown[] => list(listing?.tools).map((tool) => object(tool).name);
  const isStable = isDeepStrictEqual(namesIn(result), namesIn((await talk.request(LIST_TOOLS)).result));
  const order = unless("stable-order", [!isStable && "Two listings differed."], "Two listings agreed.");
  return [...results, ...cacheHints(LIST_TOOLS, result), order];
}

const WITHOUT_HEADER: Twist = { headers: { "mcp-protocol-version": undefined } };

async function checkLegacyRefusals(talk: Conversation, { listed }: Plan): Promise<Result[]> {
  const answer = await talk.request(LIST_TOOLS, undefined, WITHOUT_HEADER);
  const mustServe = listed.includes(HEADERLESS_VERSION);
  const seen = `A request without the header got ${told(answer)}`;
  const isWrong = !answer.result && (mustServe || answer.status !== 400);
  const results = [
    unless(
      "missing-header",
      [isWrong && `${seen}${mustServe ? `, though ${HEADERLESS_VERSION} is listed` : ""}.`],
      `${seen}.`,
    ),
  ];
  if (isNewer(FIRST_VERSION_WITH_HEADER, talk.version)) return results;
  const unknown = await talk.as(UNKNOWN_VERSIONS.legacy).request(LIST_TOOLS);
  return [...results, refused("version-header", "An unknown version", unknown, 400)];
}

async function checkModernRefusals(talk: Conversation): Promise<Result[]> {
  const { headerMismatch, unsupportedVersion, unknownMethod } = ERROR_CODES;
  const listWith = (twist: Twist): Promise<Answer> => talk.request(LIST_TOOLS, undefined, twist);
  const stranger = talk.as(UNKNOWN_VERSIONS.modern);
  const unknown = await stranger.request(LIST_TOOLS);
  const otherMeta = await stranger.request(LIST_TOOLS, undefined, {
    headers: { "mcp-protocol-version": talk.version },
  });
  const otherMethod = await listWith({ headers: { "mcp-method": "prompts/list" } });
  const namesThis = list(unknown.data.supported).includes(talk.version);
  return [
    // A gateway that takes no header for 2025-03-26 refuses with another code, which is as good.
    refused("missing-header", "A request without the header", await listWith(WITHOUT_HEADER), 400),
    refused("error-32020", "An Mcp-Method that contradicts the body", otherMethod, 400, headerMismatch),
    refused("error-32020", "A version header that contradicts _meta", otherMeta, 400, headerMismatch),
    refused("error-32022", "An unknown version", unknown, 400, unsupportedVersion),
    unless(
      "error-32022",
      [unknown.code === unsupportedVersion && !namesThis && "data.supported lacks this version."],
      "",
    ),
    refused("unknown-method", "An unknown method", await talk.request("erawatch/no-such-method"), 404, unknownMethod),
  ];
}

async function checkCall(talk: Conversation, { safeTool, credentials }: Plan): Promise<Result[]> {
  if (!safeTool) return [skipped("tool-call", "No tool was named as safe to call.")];
  const answer = await talk.request(CALL_TOOL, safeTool);
  const { result } = answer;
  if (result && (result.resultType ?? "complete") !== "complete")
    return [
      { scenario: "tool-call", outcome: "notTestable", detail: `${safeTool.name} does not complete in one step.` },
    ];
  const faults = [
    !result && `Calling ${safeTool.name} got ${told(answer)}.`,
    result?.isError === true && `${safeTool.name} reported an error.`,
    !!result && isModern(talk.version) && !result.resultType && "The result has no resultType.",
  ];
  const call = unless("tool-call", faults, `${safeTool.name} answered.`);
  return credentials.auth.kind === "none" ? [call] : [call, { ...call, scenario: "authenticated-call" }];
}

async function checkDenials(
  talk: Conversation,
  { safeTool, credentials: { auth, badTokens } }: Plan,
): Promise<Result[]> {
  async function denied(scenario: BuiltIn, twist: Twist, tool?: SafeTool | null): Promise<Result> {
    const answer = await talk.request(tool ? CALL_TOOL : LIST_TOOLS, tool ?? undefined, twist);
    const seen = `${tool ? CALL_TOOL : LIST_TOOLS} got ${told(answer)}`;
    const isDenied = answer.status === 401 || answer.status === 403;
    return unless(
      scenario,
      [!isDenied && `${seen}, not 401 or 403.`],
      `${seen}${answer.hasChallenge ? ", with a challenge" : ""}.`,
    );
  }
  const results = auth.kind === "none" ? [] : [await denied("token-missing", { authorise: anonymous })];
  for (const kind of BAD_TOKENS) {
    const [scenario, token] = [TOKEN_SCENARIOS[kind], badTokens[kind]];
    // A token with too little scope may well be allowed to list.
    if (token)
      results.push(await denied(scenario, { authorise: bearer(token) }, kind === "underScoped" ? safeTool : null));
  }
  return results;
}

export async function checkListed(talk: Conversation, opening: Answer, plan: Plan): Promise<Result[]> {
  const results = checkOpening(talk.version, opening);
  if (!agreesTo(talk.version, opening)) return results;
  for (const check of [
    checkListing,
    isModern(talk.version) ? checkModernRefusals : checkLegacyRefusals,
    checkCall,
    checkDenials,
  ])
    results.push(...(await check(talk, plan)));
  return results;
}

export async function checkUnlisted(talk: Conversation, opening: Answer, { listed }: Plan): Promise<Result[]> {
  const agreed = unless(
    "refusal",
    [agreesTo(talk.version, opening) && "It agreed to this version, which is not listed."],
    "",
  );
  const answer = await talk.request(LIST_TOOLS);
  // An endpoint with no modern version cannot be expected to know the modern code.
  const code = isModern(talk.version) && listed.some(isModern) ? ERROR_CODES.unsupportedVersion : undefined;
  return [agreed, refused("refusal", "A request on it", answer, 400, code)];
}
