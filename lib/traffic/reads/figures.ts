import { isModern } from "@/lib/protocol/versions";
import type { Kinds, Outcome } from "../rollups/dimensions";
import type { Cell } from "../rollups/tally";
import type { Figures } from "../schemas";
import { REFUSALS } from "../vocabulary";
import type { ScopedCells } from "./scope";

/** Versions are text from strangers, so they are counted in a map, where `__proto__` is just a name. */
export class VersionCounts {
  private readonly counts = new Map<string, number>();

  add(version: string, count: number): void {
    this.counts.set(version, (this.counts.get(version) ?? 0) + count);
  }

  toRecord(): Record<string, number> {
    return Object.fromEntries(this.counts);
  }
}

type Counts<Kind> = Pick<Cell<Kind>, "kind" | "count">[];

export function figuresOf({
  outcomes,
  findings,
}: {
  outcomes: Counts<Outcome>;
  findings: Counts<Kinds["finding"]>;
}): Figures {
  const [working, negotiated] = [new VersionCounts(), new VersionCounts()];
  const figures: Figures = {
    requests: 0,
    codeVisible: 0,
    messageVisible: 0,
    workingCalls: {},
    handshakes: {},
    errors: {},
    faults: {},
    findings: {},
  };
  for (const { kind, count } of outcomes) {
    figures.requests += count;
    if (!kind.noCodes) figures.codeVisible += count;
    if (!kind.noMessages) figures.messageVisible += count;
    if (kind.role !== "other") (kind.role === "working" ? working : negotiated).add(kind.version, count);
    if (kind.fault === undefined) continue;
    const fault = figures.faults[kind.fault] ?? { count: 0, followed: 0, recovered: 0 };
    figures.faults[kind.fault] = fault;
    fault.count += count;
    if (kind.recovered !== undefined) fault.followed += count;
    if (kind.recovered) fault.recovered += count;
  }
  for (const refusal of REFUSALS) figures.errors[refusal] = figures.faults[refusal]?.count ?? 0;
  for (const { kind, count } of findings) figures.findings[kind.kind] = (figures.findings[kind.kind] ?? 0) + count;
  figures.workingCalls = working.toRecord();
  figures.handshakes = negotiated.toRecord();
  return figures;
}

export function groupCells<Key>(
  { outcomes, findings }: ScopedCells,
  keyOf: (cell: Cell<unknown>) => Key,
): Map<Key, ScopedCells> {
  const groups = new Map<Key, ScopedCells>();
  const empty = (): ScopedCells => ({ outcomes: [], findings: [] });
  for (const cell of outcomes) groups.getOrInsertComputed(keyOf(cell), empty).outcomes.push(cell);
  for (const cell of findings) groups.getOrInsertComputed(keyOf(cell), empty).findings.push(cell);
  return groups;
}

/** A legacy handshake is a use, since it may be all that shows of its calls. A discovery is only a question. */
export const isUse = ({ role, version }: Pick<Outcome, "role" | "version">): boolean =>
  role === "working" || (role === "negotiated" && !isModern(version));

export function latest<Kind>(
  cells: Cell<Kind>[],
  matches: (kind: Kind) => boolean = () => true,
): Cell<Kind> | undefined {
  let found: Cell<Kind> | undefined;
  for (const cell of cells) if ((found === undefined || cell.last > found.last) && matches(cell.kind)) found = cell;
  return found;
}
