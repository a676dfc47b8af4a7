import type { Api } from "@/lib/base/api-client";
import { Refusal } from "@/lib/base/errors";
import { formatDay, formatMinute } from "@/lib/base/format";
import { checkList, type Level, type Verdict } from "@/lib/changes/schemas";
import { clientTitle } from "@/lib/clients/schemas";
import { currentRevision, describeDiff } from "@/lib/gateways/version-diff";
import type { GatewayStatus } from "@/lib/traffic/schemas";
import { chooseGateway } from "./choose-gateway";
import { connect } from "./connect";
import { print, printJson } from "./output";

const EXIT_STATUS: Record<Level, number> = { safe: 0, unsafe: 1, unknown: 2 };

export interface ListOptions {
  versions?: string[];
  add?: string[];
  remove?: string[];
}

export async function chooseList(
  api: Api,
  id: string | undefined,
  { versions, add = [], remove = [] }: ListOptions,
): Promise<[GatewayStatus, string[]]> {
  if (!versions && add.length + remove.length === 0)
    throw new Refusal("invalid", "Give the list with --versions, or the difference with --add or --remove.");
  const gateway = await chooseGateway(api, id);
  const base = versions ?? currentRevision(gateway.revisions, Date.now())?.supportedVersions;
  if (!base?.length)
    throw new Refusal(
      "invalid",
      `The list that ${gateway.id} serves is not on record. Give the whole new one with --versions.`,
    );
  // Removing nothing would be "safe", which a typo must not get.
  const absent = remove.find((version) => !base.includes(version));
  if (absent) throw new Refusal("invalid", `${absent} is not in the list, which is ${base.join(", ")}.`);
  return [gateway, [...base, ...add].filter((version) => !remove.includes(version))];
}

export function printVerdict(verdict: Verdict): void {
  print(
    `${verdict.verdict.toUpperCase()}: ${describeDiff(verdict) || "no change"}, judged on ${formatMinute(verdict.from)} to ${formatMinute(verdict.to)} UTC`,
  );
  for (const { key, text, remedy } of verdict.reasons) print(`\n[${key}] ${text}\n  ${remedy}`);
  const groups = {
    "Should recover by reconnecting": verdict.disrupted,
    "Have moved": verdict.moved,
    "Excused by test evidence": verdict.tested,
    "Will move up": verdict.movesUp,
    "May be offered it unasked": verdict.mayBeOffered,
  };
  for (const [title, clients] of Object.entries(groups))
    if (clients.length > 0) print(`\n${title}: ${clients.map(clientTitle).join(", ")}`);
  for (const adjustment of verdict.adjustments) print(`\nNote: ${adjustment}`);
  if (verdict.safeFrom) print(`\nSafe on ${formatDay(verdict.safeFrom)} at the earliest.`);
}

/** Returns the exit status. */
export async function checkCommand(
  id: string | undefined,
  { from, to, json, ...list }: ListOptions & { from?: string; to?: string; json?: boolean },
): Promise<number> {
  const { api } = connect();
  const [gateway, supportedVersions] = await chooseList(api, id, list);
  const verdict = await api(checkList, { params: { gatewayId: gateway.id }, body: { supportedVersions, from, to } });
  (json ? printJson : printVerdict)(verdict);
  return EXIT_STATUS[verdict.verdict];
}
