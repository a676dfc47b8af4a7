import { unique } from "@/lib/base/collections";
import { clientTitle } from "@/lib/clients/schemas";
import { appliesTo, BUILT_IN } from "@/lib/evidence/catalogue";
import { hasPassed, type Judged } from "@/lib/evidence/status";
import { latest } from "@/lib/traffic/reads/figures";
import { splitUsage } from "@/lib/traffic/rollups/dimensions";
import type { Reason } from "../schemas";
import type { Grounds } from "./grounds";
import { named } from "./observations";

function reasonFor(
  required: string[],
  cell: Judged | undefined,
  who: string,
  evidence: NonNullable<Reason["evidence"]>,
): Reason[] {
  const lacking = required.filter(
    (id) =>
      appliesTo(BUILT_IN.find((each) => each.id === id) ?? {}, evidence.version) && !(cell && hasPassed(cell, id)),
  );
  return lacking.map((id) => ({
    key: `scenario:${id}:${evidence.client ?? "gateway"}`,
    level: "unknown",
    text: `${who} has no current pass of the required scenario ${id} on ${evidence.version}.`,
    remedy: "Test it, and record the result.",
    safeFrom: null,
    requests: null,
    evidence,
  }));
}

/**
 * The gateway answers for the newest version that it serves and keeps, since no other can be tested beforehand.
 * Each client that the change moves answers, with its latest build, for the newest version of the new list.
 */
export function unmetRequirements(grounds: Grounds, list: string[], added: string[], affectedIds: number[]): Reason[] {
  const { required, gatewayCells, tested, usage } = grounds;
  const [version, kept] = [list, list.filter((each) => !added.includes(each))].map((versions) =>
    versions.toSorted().at(-1),
  );
  const ofGateway = kept
    ? reasonFor(
        required.requiredOfGateway,
        gatewayCells.find((cell) => cell.version === kept),
        "The gateway",
        { version: kept },
      )
    : [];
  if (!version || required.requiredOfClients.length === 0) return ofGateway;

  const ofClients = unique(affectedIds).flatMap((id) => {
    const { build } = splitUsage(latest(usage.cellsOf(id))?.value ?? "");
    const cell = tested.get(id)?.find((each) => each.build === build && each.version === version);
    const evidence = { client: id, build: build || undefined, version };
    return reasonFor(required.requiredOfClients, cell, `${clientTitle(named(grounds, id))} ${build}`.trim(), evidence);
  });
  return [...ofGateway, ...ofClients];
}
