import { createInterface } from "node:readline/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Api } from "@/lib/base/api-client";
import { Refusal } from "@/lib/base/errors";
import { formatMinute } from "@/lib/base/format";
import { DAY, iso, SECOND } from "@/lib/base/time";
import {
  applyChange,
  approveChange,
  type Change,
  checkList,
  getChange,
  getInstructions,
  getReview,
  listChanges,
  listRevisions,
  proposeChange,
  rollBack,
} from "@/lib/changes/schemas";
import { describeDiff, diffVersions } from "@/lib/gateways/version-diff";
import { chooseGateway } from "./choose-gateway";
import { connect } from "./connect";
import { print, printJson, table } from "./output";
import { chooseList, type ListOptions, printVerdict } from "./verdict";

interface Common {
  json?: boolean;
}

const diffOf = ({ before, after }: Pick<Change, "before" | "after">): string =>
  describeDiff(diffVersions(before, after));

function show(change: Change, url: string, json: boolean | undefined): void {
  if (json) return printJson(change);
  print(`\nChange ${change.id} (${diffOf(change)}) is ${change.state}.${change.note ? ` ${change.note}` : ""}`);
  if (change.alarm.length > 0) print(`ALARM: more than the version list differs: ${change.alarm.join(", ")}`);
  print(`${url}/gateways/${change.gateway}/changes/${change.id}`);
}

async function confirm(question: string, yes: boolean | undefined): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY) throw new Refusal("invalid", `${question} Add --yes to go ahead without being asked.`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`\n${question} [y/N] `).finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new Refusal("invalid", "Nothing was done.");
}

/** Waits until the gateway has the list, or will not get it. Returns the exit status. */
async function follow(api: Api, url: string, started: Change, json: boolean | undefined): Promise<number> {
  const params = { changeId: started.id };
  let change = started;
  let told = "";
  while (change.state === "scheduled" || change.state === "applying") {
    const news = change.note ?? (change.state === "applying" ? "Updating the gateway…" : "Waiting for its turn…");
    if (news !== told) process.stderr.write(`${news}\n`);
    told = news;
    await sleep(SECOND / 2);
    change = await api(getChange, { params });
  }
  show(change, url, json);
  if (change.state === "handedOver" && !json) {
    const { title, text } = await api(getInstructions, { params });
    print(`\n${title}:\n\n${text}`);
  }
  return ["watching", "done", "handedOver"].includes(change.state) && change.alarm.length === 0 ? 0 : 1;
}

export async function versionsCommand(id: string | undefined, { json }: Common): Promise<void> {
  const { api } = connect();
  const params = { gatewayId: (await chooseGateway(api, id)).id };
  const [{ revisions }, { changes }] = await Promise.all([
    api(listRevisions, { params }),
    api(listChanges, { params }),
  ]);
  if (json) return printJson({ revisions, changes });
  if (revisions.length === 0)
    return print(
      `No list is on record for ${params.gatewayId}. Connect it to AWS, or declare its list, in its settings.`,
    );
  const rows = revisions.map((each) => [
    String(each.id),
    formatMinute(each.since),
    each.supportedVersions.join(" ") || "service default",
    each.origin,
    each.by ?? "unknown",
  ]);
  print(table(["Revision", "Since (UTC)", "Versions", "Origin", "By"], rows));
  if (changes.length > 0)
    print(
      `\n${table(
        ["Change", "State", "Diff", "By"],
        changes.slice(0, 10).map((each) => [String(each.id), each.state, diffOf(each), each.authorName]),
      )}`,
    );
}

interface ProposeOptions extends Common, ListOptions {
  reason: string;
  ticket?: string;
  waive?: string[];
  waiverDays: number;
  watchMinutes?: number;
  maxBlocked?: number;
  maxRefusalRise?: number;
  autoRollback: boolean;
}

export async function proposeCommand(id: string | undefined, options: ProposeOptions): Promise<void> {
  const {
    reason,
    ticket,
    waive = [],
    waiverDays,
    watchMinutes,
    maxBlocked,
    maxRefusalRise,
    autoRollback,
    json,
  } = options;
  const { api, url } = connect();
  const [gateway, supportedVersions] = await chooseList(api, id, options);
  const waivers = waive.map((waiver) => {
    const [key = "", ...why] = waiver.split("=");
    return { key, reason: why.join("="), expiresAt: iso(Date.now() + waiverDays * DAY) };
  });
  const criteria = { watchMinutes, maxBlockedCallers: maxBlocked, maxRefusalRise, autoRollback };
  const change = await api(proposeChange, {
    params: { gatewayId: gateway.id },
    body: { supportedVersions, reason, ticket, criteria, waivers },
  });
  if (!json) printVerdict((await api(getReview, { params: { changeId: change.id } })).verdict);
  show(change, url, json);
}

interface ApproveOptions extends Common {
  comment: string;
  acknowledgeRemoval?: boolean;
  override?: boolean;
  yes?: boolean;
}

export async function approveCommand(changeId: number, { json, yes, ...decision }: ApproveOptions): Promise<void> {
  const { api, url } = connect();
  const params = { changeId };
  // The digest first: if the change is edited in between, the approval is refused.
  const { verdict, digest, adding } = await api(getReview, { params });
  const change = await api(getChange, { params });
  if (!json) {
    print(`${change.authorName}: ${change.reason}\n`);
    printVerdict(verdict);
    for (const { key, reason, expiresAt } of change.waivers)
      print(`\nWaiver for [${key}] until ${formatMinute(expiresAt)} UTC: ${reason}`);
    const { watchMinutes, autoRollback } = change.criteria;
    print(
      `\nWatched for ${watchMinutes} minutes, ${autoRollback ? "with" : "without"} automatic rollback. Adding a version to this gateway: ${adding}.`,
    );
  }
  await confirm(`${decision.override ? "Override the review of" : "Approve"} change ${changeId}?`, yes);
  show(await api(approveChange, { params, body: { ...decision, digest } }), url, json);
}

export async function applyCommand(changeId: number, { at, json }: Common & { at?: string }): Promise<number> {
  const { api, url } = connect();
  const change = await api(applyChange, { params: { changeId }, body: { at } });
  if (at === undefined) return follow(api, url, change, json);
  show(change, url, json);
  return 0;
}

export async function rollbackCommand(
  id: string | undefined,
  { to, reason, yes, json }: Common & { to?: number; reason: string; yes?: boolean },
): Promise<number> {
  const { api, url } = connect();
  const params = { gatewayId: (await chooseGateway(api, id)).id };
  const { revisions } = await api(listRevisions, { params });
  const target = revisions.find((revision) => revision.rollback !== null && (to === undefined || revision.id === to));
  if (!target) throw new Refusal("notFound", "There is no such revision to go back to. erawatch versions lists them.");

  if (!json) printVerdict(await api(checkList, { params, body: { supportedVersions: target.supportedVersions } }));
  await confirm(
    target.rollback === "oneStep"
      ? `Go back to revision ${target.id} now?`
      : `Propose going back to revision ${target.id}? It needs a review.`,
    yes,
  );
  const change = await api(rollBack, { params, body: { revisionId: target.id, reason } });
  if (change.isUndo) return follow(api, url, change, json);
  show(change, url, json);
  return 2;
}
