import { sum } from "@/lib/base/collections";
import { formatCount, formatMinute, formatShare } from "@/lib/base/format";
import { iso } from "@/lib/base/time";
import { clientTitle } from "@/lib/clients/schemas";
import { byNewest } from "@/lib/protocol/versions";
import { defaultRange } from "@/lib/traffic/default-range";
import { headline, modernCalls } from "@/lib/traffic/headline";
import { rateOf } from "@/lib/traffic/rates";
import { getSummary, type Summary } from "@/lib/traffic/schemas";
import { BLIND_SPOTS, SIGNALS } from "@/lib/traffic/source-kinds";
import { FINDING_KINDS, FINDING_TITLES, REFUSALS } from "@/lib/traffic/vocabulary";
import { chooseGateway } from "./choose-gateway";
import { connect } from "./connect";
import { print, printJson, table } from "./output";

const CLIENTS_SHOWN = 40;

function printSummary(gateway: string, summary: Summary): void {
  const total = sum(Object.values(summary.workingCalls));
  print(
    `${gateway}, ${formatMinute(summary.from)} to ${formatMinute(summary.to)} UTC\n\n${headline(summary).join(" ")}`,
  );
  if (summary.requests === 0) return;

  const versions = Object.entries(summary.workingCalls).sort(([a], [b]) => byNewest(a, b));
  print(
    `\n${table(
      ["Version", "Working calls", "Share"],
      versions.map(([version, count]) => [version, formatCount(count), formatShare(count, total)]),
      [1, 2],
    )}`,
  );

  const clients = summary.clients
    .slice(0, CLIENTS_SHOWN)
    .map((client) => [
      clientTitle(client),
      formatCount(client.requests),
      formatShare(modernCalls(client.workingCalls), sum(Object.values(client.workingCalls))),
      client.lastNegotiated ?? "–",
      ...REFUSALS.map((code) => (rateOf(client, code) ? formatCount(client.errors[code] ?? 0) : "?")),
      FINDING_KINDS.flatMap((kind) =>
        client.findings[kind] ? `${formatCount(client.findings[kind])} ${FINDING_TITLES[kind].toLowerCase()}` : [],
      ).join(", "),
    ]);
  print(
    `\n${table(["Client", "Requests", "Modern", "Negotiated", "-32020", "-32021", "-32022", "Other", "Findings"], clients, [1, 2, 4, 5, 6, 7])}`,
  );
  if (summary.clientCounts.all > CLIENTS_SHOWN)
    print(`…and ${formatCount(summary.clientCounts.all - CLIENTS_SHOWN)} more; --json lists up to 1,000.`);

  for (const signal of SIGNALS.filter((name) => summary.coverage[name] === 0)) {
    const { title, effect, remedy } = BLIND_SPOTS[signal];
    print(`\nNot visible: ${title.toLowerCase()}. ${effect} ${remedy}`);
  }
}

export async function reportCommand(
  id: string | undefined,
  options: { from?: string; to?: string; json?: boolean },
): Promise<void> {
  const { api } = connect();
  const gateway = await chooseGateway(api, id);
  const usual = defaultRange(gateway, Date.now());
  const query =
    options.from || options.to ? { from: options.from, to: options.to } : { from: iso(usual.from), to: iso(usual.to) };
  const summary = await api(getSummary, { params: { gatewayId: gateway.id }, query });
  if (options.json) printJson(summary);
  else printSummary(gateway.id, summary);
}
