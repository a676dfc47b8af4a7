import { formatCount, formatMinute, formatShare, plural } from "@/lib/base/format";
import type { Run } from "@/lib/evidence/schemas";
import { WORDS } from "@/lib/evidence/vocabulary";
import { outcomesInWords, testedSubject } from "@/lib/evidence/words";
import { headline } from "@/lib/traffic/headline";
import { SIGNALS } from "@/lib/traffic/source-kinds";
import type { Dossier } from "../dossier";
import type { Manifest } from "../manifest";
import type { tablesOf } from "../tables";
import { changeSection } from "./change";
import { shareChart } from "./chart";
import { type Html, html } from "./html";
import { factsOf, listOf, STYLE, tableOf } from "./parts";

type About = Manifest["predicate"] & { brokenAt: number | null; keyId: string };

const CLIENT_COLUMNS = [
  "Client",
  "Owner",
  "Requests",
  "Modern share",
  "Errors -32020",
  "Errors -32022",
  "Blocked",
  "Downgrade",
];

/** What an auditor should not have to look for. */
function exceptionsIn({ changes, revisions, range, retired, sources }: Dossier, { brokenAt }: About): string[] {
  const ofChanges = changes.flatMap(({ id, approval, waivers, alarm, watch, probe, state }) =>
    [
      approval?.isOverride && `was approved by ${approval.byName} alone, as an override`,
      approval && waivers.length > 0 && `was approved with ${plural(waivers.length, "waiver")}`,
      state === "failed" && "failed",
      alarm.length > 0 && "altered more than the version list",
      probe?.result === "failed" && "failed its probe",
      watch?.result === "failed" && "failed its watch",
    ].flatMap((what) => (what ? `Change ${id} ${what}.` : [])),
  );
  const drifts = revisions.filter(({ origin, since }) => origin === "drift" && Date.parse(since) >= range.from);
  return [
    ...(brokenAt === null ? [] : [`The audit log's hash chain is broken at entry ${brokenAt}.`]),
    ...ofChanges,
    ...drifts.map(({ since }) => `The list was changed outside Erawatch at ${formatMinute(since)}.`),
    ...retired.flatMap(({ version, acceptedSince }) =>
      acceptedSince > 0 ? `${version} had ${plural(acceptedSince, "working call")} after it was retired.` : [],
    ),
    ...(sources.gaps.length > 0 ? [`The data has ${plural(sources.gaps.length, "gap")}.`] : []),
  ];
}

function runsTable(runs: Run[]): Html {
  const rows = runs
    .toReversed()
    .map((run) => [
      run.id,
      `${testedSubject(run)} ${run.build ?? ""}`,
      run.version,
      `${WORDS[run.way]}, ${WORDS[run.origin].toLowerCase()}; ${WORDS[run.path].toLowerCase()}`,
      outcomesInWords(run.results) + (run.supersededBy ? `; superseded by ${run.supersededBy}` : ""),
      run.testedAt,
      run.recordedBy,
    ]);
  return tableOf(
    { heading: ["Run", "Tested", "Version", "How", "Results", "When", "Recorded by"], rows },
    "No test is on record.",
  );
}

/** One file with no script and no outside resource, so that it reads and prints the same in ten years. */
export function reportOf(dossier: Dossier, tables: ReturnType<typeof tablesOf>, about: About): string {
  const { gateway, change, changes, summary, sources, runs } = dossier;
  const title = change ? `Change ${change} of ${gateway}` : `Protocol versions of ${gateway}`;
  const exceptions = exceptionsIn(dossier, about);
  const { entries, withheld, last } = about.audit;
  const visibility = SIGNALS.map((signal) => `${signal} ${formatShare(sources.coverage[signal], 1)}`).join(", ");

  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>${STYLE}</head><body><main>
<p class="muted">Erawatch audit report</p>
<h1>${title}</h1>
${factsOf({
  Period: `${formatMinute(about.from)} to ${formatMinute(about.to)}. All times are UTC.`,
  Exported: `${formatMinute(about.exportedAt)}, by ${about.exportedBy}`,
  "Served at its end": dossier.revisions[0]?.supportedVersions.join(", ") || "Not on record",
})}
<div class="answer"><p><b>${headline(summary).join(" ")}</b></p>
${exceptions.length > 0 ? listOf(exceptions) : html`<p>No override, waiver, failure, drift or gap is on record.</p>`}</div>

<h2>Changes</h2>
${changes.length > 0 ? changes.map(changeSection) : html`<p class="muted">None in this period.</p>`}

<h2>Version lists</h2>
${tableOf(tables.revisions, "No list is on record.")}

<h2>Retired versions</h2>
${tableOf(tables.retired, "No version has been retired.")}

<h2>Adoption</h2>
<p class="muted">A working call is an accepted request other than a handshake, discovery, ping or notification. Dashed lines mark new version lists, and a blank has no data.</p>
${
  summary.requests > 0 && [
    shareChart(dossier, "Working calls", ({ workingCalls }) => workingCalls),
    shareChart(dossier, "Clients, by the oldest version used", ({ clients }) => clients),
  ]
}
${tableOf(tables.clients, "No traffic is on record for this period.", CLIENT_COLUMNS)}
${summary.clientCounts.all > summary.clients.length && html`<p class="muted">The bundle lists the busiest ${formatCount(summary.clients.length)} of ${formatCount(summary.clientCounts.all)} clients, and those of the rest that had trouble.</p>`}

<h2>Gaps in the data</h2>
<p>Of ${plural(summary.requests, "request")}, the logs show: ${visibility}. A gap is a time that no source vouches for, and nothing is claimed about it.</p>
${tableOf(tables.gaps, "There is no gap.")}

<h2>Test evidence</h2>
<p class="muted">As it stood at the export, beside the working calls of the period. On a version that it does not list, the gateway passes by refusing it.</p>
${tableOf(tables.matrix, "")}
<h3>Runs</h3>
${runsTable(runs)}

<footer><h2>Checking this report</h2>
${factsOf({
  "Audit log": `${plural(entries, "entry", "entries")} of the period form an unbroken chain${about.brokenAt === null ? "" : `, before entry ${about.brokenAt} breaks it`}. ${formatCount(withheld)} concern other matters, and only their hashes are included.`,
  "Last entry": last && html`${last.sequence}: <code>${last.hash}</code>`,
  "Signing key": html`Ed25519, SHA-256 <code>${about.keyId}</code>`,
  Command: html`<code>erawatch verify BUNDLE.zip --key PUBLIC_KEY.pem</code>`,
})}
<p class="muted">Get the public key by another way than this bundle. The signature shows that the holder of that key exported these files, and that they are unchanged. It does not show that the logs were complete or true, that self-reported tests took place, or that the database's administrator did not rewrite the log before the export. A printed copy carries no signature.</p>
</footer></main></body></html>
`.markup;
}
