import { itemAt, sum } from "@/lib/base/collections";
import { iso } from "@/lib/base/time";
import type { Kinds } from "../rollups/dimensions";
import type { Cell } from "../rollups/tally";
import type { Diagnosis } from "../schemas";
import { type ClientGroup, FINDING_KINDS, type FindingKind } from "../vocabulary";
import { latest } from "./figures";

type Advice = Pick<Diagnosis, "title" | "cause" | "fix">;

export interface Traits {
  wrappers: string[];
  userAgents: string[];
}

const SDK_SWITCHES: [test: RegExp, fix: string][] = [
  [/^mcp-remote/m, "It runs behind mcp-remote, which stays legacy unless it is started with --protocol auto."],
  [/^claude-code\//m, "Update Claude Code, and set MCP_PROTOCOL_NEGOTIATION=auto."],
  [/^codex-mcp-client/m, "Update Codex, and switch on features.mcp_2026_07_28."],
  [
    /^(node|undici)\b/m,
    "It looks like the TypeScript SDK. Version 1.x never speaks 2026-07-28, and 2.x needs versionNegotiation: { mode: 'auto' } switched on.",
  ],
  [
    /^python-httpx/m,
    "It looks like the Python SDK. Upgrade mcp to 2.0 or later and use its Client, which negotiates by itself; code that calls initialize() stays legacy.",
  ],
  [/^Java/m, "It looks like the Java SDK, whose 2.0 releases stop at 2025-11-25. Check for a newer one."],
];

const switchFor = ({ wrappers, userAgents }: Traits): string =>
  SDK_SWITCHES.find(([test]) => test.test([...wrappers, ...userAgents].join("\n")))?.[1] ??
  "Upgrade its MCP SDK to a release that speaks 2026-07-28, and switch on version negotiation.";

const PROXY_DROPS_HEADERS: Advice = {
  title: "A proxy drops Mcp-Method",
  cause:
    "Its discovery is refused with -32020, which means that a required header is missing or altered by the time it arrives.",
  fix: "Let MCP-Protocol-Version, Mcp-Method, Mcp-Name and Mcp-Param-* through every proxy, bridge and CORS list on its path.",
};

const NO_HEADER: Advice = {
  title: "It omits the version header",
  cause:
    "It negotiates a newer version, then calls without MCP-Protocol-Version, so the gateway serves it as 2025-03-26 and refuses it once that is gone.",
  fix: "Update the client, or the proxy that strips the header. Keep 2025-03-26 listed until then.",
};

function adviseBlocked(cause: string, traits: Traits): Advice {
  switch (cause) {
    case "-32020":
      return PROXY_DROPS_HEADERS;
    case "noHeader":
      return NO_HEADER;
    case "malformedVersion":
      return {
        title: "Its version header is malformed",
        cause:
          "The header names no dated version. Usually both the SDK and a proxy set it, so it arrives twice, joined by a comma.",
        fix: "Set MCP-Protocol-Version in one place only; leave it to the SDK.",
      };
    case "counterOffer":
      return {
        title: "It hangs up on the version that it is offered",
        cause:
          "The gateway does not serve the version that it asks for, and offers another. It sends nothing more, and no error is logged.",
        fix: switchFor(traits),
      };
    case "probeRefused":
      return {
        title: "Its discovery is turned away, and it does not fall back",
        cause: "server/discover gets a 400, a 404 or an unknown-method error, and no handshake follows.",
        fix: "Serve 2026-07-28, check that nothing in front of the gateway rejects the request, or let the client fall back to initialize.",
      };
    default:
      return {
        title: "It is pinned to a version that was not served",
        cause: "The gateway refuses its version, and it does not try another.",
        fix: "Add that version to supportedVersions, or switch the client to automatic negotiation.",
      };
  }
}

function adviseDowngrade(cause: string, traits: Traits): Advice {
  switch (cause) {
    case "-32020":
      return PROXY_DROPS_HEADERS;
    case "429":
      return {
        title: "Throttling makes it fall back",
        cause: "Its discovery gets a 429, which SDKs take to mean a legacy server.",
        fix: "Raise the rate limit, or exempt server/discover from it. Then have the client reconnect.",
      };
    case "none":
      return {
        title: "It rejects a successful discovery",
        cause:
          "Discovery succeeds, yet it goes on to a legacy handshake. Beta SDKs do so when they cannot parse the final result shape.",
        fix: "Upgrade to a final release of its SDK.",
      };
    case "regression":
      return {
        title: "It went back to an older version",
        cause:
          "This caller has worked on a newer version before. A dependency was rolled back, a build lost its negotiation setting, or it remembers a legacy verdict.",
        fix: `Compare its latest build with the one before. ${switchFor(traits)}`,
      };
    case "expectation":
      return {
        title: "It is below its expected version",
        cause: "The gateway serves the version that is expected of it, and it negotiates an older one.",
        fix: `${switchFor(traits)} If this is intended, approve the fallback.`,
      };
    case "counterOffer":
    case "versionRefused":
      return {
        title: "It settles for less than the gateway lists",
        cause: "It is refused or offered an older version although a better one is on record as served.",
        fix: "Check that the recorded version list is right, and that the client reaches this gateway directly.",
      };
    default:
      return {
        title: `Its discovery fails with ${cause}`,
        cause:
          "server/discover is turned away although the gateway serves a modern version, so it falls back to a handshake.",
        fix: "Check that proxies and routing rules pass server/discover on to the gateway.",
      };
  }
}

function advise(kind: FindingKind, cause: string, traits: Traits): Advice {
  if (kind === "blocked") return adviseBlocked(cause, traits);
  if (kind === "downgrade") return adviseDowngrade(cause, traits);
  if (kind === "missingHeader") return NO_HEADER;
  return {
    title: "It is ready to move",
    cause: "It asks for a newer version than the gateway served then, and falls back cleanly.",
    fix: "Nothing to fix. Once the gateway serves that version, it moves when it next connects.",
  };
}

/** Likely causes, worst first. */
export function diagnose(findings: Cell<Kinds["finding"]>[], traits: Traits, group: ClientGroup): Diagnosis[] {
  // Having been ready to move is no news once it has moved, or failed to.
  const troubleAt = latest(findings, ({ kind }) => kind === "blocked" || kind === "downgrade")?.last ?? 0;
  const isReady = group !== "modern" && (latest(findings, ({ kind }) => kind === "fallback")?.last ?? 0) > troubleAt;
  const current = findings.filter(({ kind }) => isReady || kind.kind !== "fallback");
  const groups = Map.groupBy(current, ({ kind: { kind, cause } }) => `${kind} ${advise(kind, cause, traits).title}`);
  const diagnoses = [...groups.values()]
    .map((cells) => {
      const { kind, cause } = itemAt(cells, 0).kind;
      const connections = sum(cells.map(({ count }) => count));
      return { finding: kind, connections, lastAt: iso(latest(cells)?.last ?? 0), ...advise(kind, cause, traits) };
    })
    .sort(
      (a, b) => FINDING_KINDS.indexOf(a.finding) - FINDING_KINDS.indexOf(b.finding) || b.connections - a.connections,
    );
  if (group !== "legacyOnly") return diagnoses;
  const neverAsks = {
    title: "It never asks for 2026-07-28",
    cause: "It opens every connection with a legacy handshake.",
    fix: switchFor(traits),
  };
  return [...diagnoses, { finding: null, connections: 0, lastAt: null, ...neverAsks }];
}
