import { Readable } from "node:stream";
import { type Actor, audited } from "@/lib/audit/chain";
import { ChainCheck, type Entry } from "@/lib/audit/entry";
import { entriesBetween, stretchOf } from "@/lib/audit/read.sql";
import { keyIdOf, signingKey } from "@/lib/audit/signing-key";
import { csvFile, csvLines } from "@/lib/base/csv-output";
import { download, safeFileName } from "@/lib/base/download";
import { Refusal } from "@/lib/base/errors";
import { formatDay } from "@/lib/base/format";
import { prisma } from "@/lib/base/prisma";
import { hourOf, iso, type Range } from "@/lib/base/time";
import { findChange } from "@/lib/changes/store";
import { WINDOW } from "@/lib/changes/verdict/observations";
import { readAttachment } from "@/lib/evidence/runs";
import { findGateway, type GatewayRef } from "@/lib/gateways/find";
import { statusOf } from "@/lib/traffic/reads/gateways";
import { rangeOf } from "@/lib/traffic/reads/scope";
import { type Dossier, dossierOf } from "./dossier";
import { AUDIT_FILE, type Manifest } from "./manifest";
import { reportOf } from "./report/report";
import { type Item, signedZip } from "./signed-zip";
import { tablesOf } from "./tables";

/** Clients, the catalogue, roles and the key belong to all gateways, and bear on each one's changes. */
const SHARED_ACTIONS = /^(client\.|scenario\.|signingKey\.|user\.(?!sign))/;

function relevanceTo({ gateway, changes, runs }: Dossier): (entry: Entry) => boolean {
  const own = [
    `gateway:${gateway}`,
    ...changes.map(({ id }) => `change:${id}`),
    ...runs.map(({ id }) => `evidence:${id}`),
  ];
  const subjects = new Set(own);
  const named = JSON.stringify(gateway);
  return ({ subject, action, detail }) =>
    subjects.has(subject) || SHARED_ACTIONS.test(action) || (!subject.startsWith("change:") && detail.includes(named));
}

/** The whole stretch of the chain is there, so that it can be followed. Of others' entries only the links are. */
function auditItems(
  dossier: Dossier,
  stretch: { first: number; last: number },
  check: ChainCheck,
  counts: { withheld: number },
): Item[] {
  const isRelevant = relevanceTo(dossier);
  const pages = (): AsyncIterable<Entry[]> => entriesBetween(stretch.first, stretch.last);

  async function* asJsonLines(): AsyncIterable<string> {
    for await (const page of pages()) {
      const lines = page.map((entry) => {
        check.add(entry);
        // The entry at which the chain breaks goes in whole, or the break could not be seen in the bundle.
        if (isRelevant(entry) || entry.sequence === check.brokenAt) return `${JSON.stringify(entry)}\n`;
        counts.withheld++;
        return `${JSON.stringify({ sequence: entry.sequence, previousHash: entry.previousHash, hash: entry.hash })}\n`;
      });
      yield lines.join("");
    }
  }
  async function* asCsv(): AsyncIterable<string> {
    yield csvFile(["Entry", "Time", "Who", "Action", "Subject", "Detail", "Hash"], []);
    for await (const page of pages())
      yield csvLines(
        page.filter(isRelevant).map((e) => [e.sequence, e.at, e.actorName, e.action, e.subject, e.detail, e.hash]),
      );
  }
  return [
    [AUDIT_FILE, asJsonLines],
    ["data/audit.csv", asCsv],
  ];
}

const attachmentItems = ({ runs }: Dossier): Item[] =>
  runs.flatMap(({ id, attachments }) =>
    attachments.map(
      ({ name }, i): Item => [
        `evidence/${id}/${i + 1}-${safeFileName(name)}`,
        async function* () {
          yield await readAttachment(id, name);
        },
      ],
    ),
  );

async function bundle(
  actor: Actor,
  gateway: GatewayRef,
  given: Partial<Range> & { from: number },
  change: number | null,
): Promise<Response> {
  const signer = await signingKey();
  await audited(actor, async (_, audit) =>
    audit("gateway.export", `gateway:${gateway.id}`, { change, from: iso(given.from), to: given.to && iso(given.to) }),
  );
  const now = Date.now() + 1;
  const range = rangeOf({ from: given.from, to: Math.min(given.to ?? now, now) });
  const dossier = await dossierOf(gateway, range, change);
  const [check, counts] = [new ChainCheck(), { withheld: 0 }];
  const tables = tablesOf(dossier);

  const describe = (): Manifest["predicate"] => ({
    gateway: gateway.id,
    change,
    from: iso(range.from),
    to: iso(range.to),
    exportedAt: iso(now),
    exportedBy: actor.name,
    audit: {
      entries: check.entries,
      ...counts,
      last: check.last ? { sequence: check.last.sequence, hash: check.last.hash } : null,
    },
  });
  const items: Item[] = [
    ...auditItems(dossier, await stretchOf(range), check, counts),
    ...Object.entries(tables).flatMap(([name, { heading, rows, data }]): Item[] => [
      [`data/${name}.csv`, () => [csvFile(heading, rows)]],
      [`data/${name}.json`, () => [JSON.stringify(data, null, 2)]],
    ]),
    ...attachmentItems(dossier),
    [
      "report.html",
      () => [reportOf(dossier, tables, { ...describe(), brokenAt: check.brokenAt, keyId: keyIdOf(signer.pem) })],
    ],
  ];
  const name = `erawatch-${gateway.id}-${change ? `change-${change}` : formatDay(range.to - 1)}.zip`;
  return download(Readable.toWeb(signedZip(items, describe, signer)) as ReadableStream, name, "application/zip");
}

export async function bundleOfGateway(
  actor: Actor,
  gatewayId: string,
  { from, to }: Partial<Range>,
): Promise<Response> {
  const gateway = await findGateway(gatewayId);
  if (from !== undefined && from >= Math.min(to ?? Date.now(), Date.now()))
    throw new Refusal("invalid", "from must be earlier than to, and than now.");
  const { firstAt } = await statusOf(gateway);
  const { createdAt } = await prisma().gateway.findUniqueOrThrow({ where: { id: gatewayId } });
  const start = hourOf(Math.min(createdAt.getTime(), to ?? Date.now(), firstAt ? Date.parse(firstAt) : Date.now()));
  return bundle(actor, gateway, { from: from ?? start, to }, null);
}

/** From the start of the window that its first verdict judged, until now. */
export async function bundleOfChange(actor: Actor, changeId: number): Promise<Response> {
  const { gatewayKey, createdAt } = await findChange(changeId);
  return bundle(actor, await findGateway(gatewayKey), { from: hourOf(createdAt.getTime() - WINDOW) }, changeId);
}
