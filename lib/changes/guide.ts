import type { Reply } from "@/lib/base/contract";
import { formatDay, plural } from "@/lib/base/format";
import { DAY } from "@/lib/base/time";
import { findGateway } from "@/lib/gateways/find";
import { FIRST_MODERN_VERSION, isLegacy, isModern } from "@/lib/protocol/versions";
import { BLIND_SPOTS } from "@/lib/traffic/source-kinds";
import type { getGuide } from "./schemas";
import { type Grounds, groundsFor } from "./verdict/grounds";
import { judge, servedNow } from "./verdict/judge";
import type { Use } from "./verdict/uses";

type Stage = Reply<typeof getGuide>["stages"][number];

const clientsWithUse = ({ usesByClient }: Grounds, matches: (use: Use) => boolean): number =>
  [...usesByClient.values()].filter((uses) => uses.some(matches)).length;

function inventory(observed: Grounds): Omit<Stage, "title"> {
  const { current, totals, usesByClient, window } = observed;
  const todo = (text: string, path: string): Omit<Stage, "title"> => ({ isDone: false, text, path });
  if (!current) return todo("Connect the gateway to AWS, or declare the list that it serves.", "/settings");
  if (!totals.some(({ first }) => first < window.to - 7 * DAY))
    return todo("Bring at least a week of logs, and 35 days if you can.", "/sources");
  if (clientsWithUse(observed, ({ caller }) => caller !== "") === 0) return todo(BLIND_SPOTS.caller.remedy, "/sources");
  return { isDone: true, text: `${plural(usesByClient.size, "client is", "clients are")} known.`, path: "/clients" };
}

function stagesOf(observed: Grounds, retireBy: number | null): Stage[] {
  const { current, findings, window } = observed;
  const served = current?.supportedVersions ?? [];
  const servesModern = served.some(isModern);
  const isRetired = servesModern && !served.some(isLegacy);
  const canaries = clientsWithUse(observed, ({ version }) => isModern(version));
  const troubles = findings.filter(
    ({ kind, last }) => (kind.kind === "blocked" || kind.kind === "downgrade") && last > window.to - DAY,
  );
  const troubled = new Set(troubles.map(({ clientId }) => clientId)).size;
  const passing = [...observed.tested.values()]
    .flat()
    .filter((cell) => cell.status === "passed" && isModern(cell.version)).length;
  const withoutLegacy = judge(observed, [...new Set([...served.filter(isModern), FIRST_MODERN_VERSION])]);
  const review =
    retireBy === null
      ? "Set a review date in the gateway's settings."
      : `The review date ${retireBy < window.to ? "was" : "is"} ${formatDay(retireBy)}.`;

  const stage = (
    title: string,
    isDone: boolean,
    done: string,
    todo: string,
    path: string,
    params?: Stage["params"],
  ): Stage => ({
    title,
    isDone,
    text: isDone ? done : todo,
    path,
    params,
  });
  const stages = [
    { title: "Inventory", ...inventory(observed) },
    stage(
      "Serve both eras",
      servesModern,
      `${FIRST_MODERN_VERSION} is served.`,
      `Propose adding ${FIRST_MODERN_VERSION}. Legacy clients carry on as they are.`,
      "/changes/new",
      { add: FIRST_MODERN_VERSION },
    ),
    stage(
      "Canary",
      canaries > 0,
      `${plural(canaries, "client works", "clients work")} on it.`,
      "Switch on version negotiation in one client, and let it reconnect.",
      "/clients",
    ),
    stage(
      "Test",
      canaries > 0 && troubled === 0 && passing > 0,
      `${plural(passing, "build has", "builds have")} passed on it, and nobody was blocked or downgraded in the last day.`,
      troubled > 0
        ? `${plural(troubled, "client was", "clients were")} blocked or downgraded in the last day. Their pages give the likely cause.`
        : "Test a client, or keep one of the canary's connections as evidence.",
      troubled > 0 ? "/clients" : "/evidence",
    ),
    stage(
      "Move the fleet",
      canaries > 0 && withoutLegacy.verdict !== "unsafe",
      "No known client needs a legacy version.",
      withoutLegacy.cases.breaks.length === 0
        ? "Have every client switch to the modern version."
        : `${plural(withoutLegacy.cases.breaks.length, "client still needs", "clients still need")} a legacy version. Send each owner their worklist.`,
      "/retirement",
    ),
    stage(
      "Retire legacy",
      isRetired,
      "No legacy version is served.",
      `Remove the legacy versions, oldest first. ${review}`,
      "/changes/new",
      { remove: served.find(isLegacy) },
    ),
  ];
  // Once legacy is retired, there is nothing left to prepare for.
  return isRetired
    ? stages.map((each) => (each.isDone ? each : { ...each, isDone: true, text: "Passed over." }))
    : stages;
}

export async function guideFor(gatewayId: string): Promise<Reply<typeof getGuide>> {
  const gateway = await findGateway(gatewayId);
  const observed = await groundsFor(gateway);
  const served = servedNow(observed);
  const versions = served.map((version) => {
    const { verdict, cases, safeFrom } = judge(
      observed,
      served.filter((other) => other !== version),
    );
    return { version, verdict, breaks: cases.breaks.length, safeFrom };
  });
  return { stages: stagesOf(observed, gateway.retireBy), versions };
}
