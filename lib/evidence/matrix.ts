import { compareText, unique } from "@/lib/base/collections";
import type { Parsed, Reply } from "@/lib/base/contract";
import { Refusal } from "@/lib/base/errors";
import { compareNames } from "@/lib/base/names";
import { pool } from "@/lib/base/sql";
import { iso } from "@/lib/base/time";
import { clientsById } from "@/lib/clients/read.sql";
import { findGateway, revisionsOf } from "@/lib/gateways/find";
import { AGENTCORE_VERSIONS } from "@/lib/gateways/schemas";
import { currentRevision } from "@/lib/gateways/version-diff";
import { byNewest } from "@/lib/protocol/versions";
import { rangeOf } from "@/lib/traffic/reads/scope";
import { readCells } from "@/lib/traffic/rollups/read";
import { BLOCKING_FAULTS } from "@/lib/traffic/vocabulary";
import { cellsOfClients, cellsOfGateway, clientsTestedOn, runIdsOf } from "./cells.sql";
import { readRuns } from "./runs";
import type { Cell, getCell, getMatrix, Matrix, MatrixRow } from "./schemas";
import { judge } from "./status";

const MAX_BUILDS = 2000;
const RUNS_SHOWN = 50;

/** One row while it is being gathered. */
class Line {
  lastSeen = 0;
  readonly evidence = new Map<string, Cell>();
  readonly traffic = new Map<string, { workingCalls: number; refused: number }>();

  constructor(
    readonly clientId: number,
    readonly build: string,
  ) {}

  cellAt(version: string): MatrixRow["cells"][number] {
    const { status = "untested", origin = null, testedAt = null } = this.evidence.get(version) ?? {};
    return { version, status, origin, testedAt, workingCalls: 0, refused: 0, ...this.traffic.get(version) };
  }
}

export async function matrixOf(
  gatewayId: string,
  { client: only, ...range }: Parsed<typeof getMatrix>["query"],
  maxBuilds: number = MAX_BUILDS,
): Promise<Matrix> {
  const { key } = await findGateway(gatewayId);
  const [{ build: traffic }, tested, own, revisions] = await Promise.all([
    readCells(key, ["build"], rangeOf(range)),
    clientsTestedOn(key),
    cellsOfGateway(key),
    revisionsOf(pool(), key),
  ]);
  const gateway = new Line(0, "");
  const lines = new Map<string, Line>();
  const lineOf = (clientId: number, build: string): Line =>
    lines.getOrInsertComputed(`${clientId} ${build}`, () => new Line(clientId, build));

  for (const { clientId, value: build, kind, count, last } of traffic) {
    const isShown = build !== "" && (only ?? clientId) === clientId;
    for (const line of isShown ? [gateway, lineOf(clientId, build)] : [gateway]) {
      const seen = line.traffic.getOrInsertComputed(kind.version, () => ({ workingCalls: 0, refused: 0 }));
      if (kind.role === "working") seen.workingCalls += count;
      if (kind.fault && BLOCKING_FAULTS.includes(kind.fault)) seen.refused += count;
      line.lastSeen = Math.max(line.lastSeen, last);
    }
  }
  const clientIds = only ? [only] : unique([...tested, ...[...lines.values()].map(({ clientId }) => clientId)]);
  const [cells, clients] = await Promise.all([cellsOfClients(clientIds), clientsById(clientIds)]);
  for (const cell of own) gateway.evidence.set(cell.version, cell);
  for (const cell of cells) lineOf(cell.clientId, cell.build).evidence.set(cell.version, cell);

  const served = currentRevision(revisions, Date.now())?.supportedVersions;
  // A probe also tries versions that nobody cares about, as long as they are refused.
  const notable = [...cells, ...own.filter(({ status }) => status === "failed")].map(({ version }) => version);
  const versions = unique([...AGENTCORE_VERSIONS, ...(served ?? []), ...notable]).sort(byNewest);
  const nameOf = ({ clientId }: Line): string => clients.get(clientId)?.name.toLowerCase() ?? "";
  const shown = [...lines.values()]
    .sort((a, b) => Math.sign(b.evidence.size) - Math.sign(a.evidence.size) || b.lastSeen - a.lastSeen)
    .slice(0, maxBuilds)
    .sort((a, b) => compareText(nameOf(a), nameOf(b)) || a.clientId - b.clientId || compareNames(b.build, a.build));
  const rows = [gateway, ...shown].map((line) => {
    const client = clients.get(line.clientId);
    return {
      client: client ? { id: client.id, name: client.name, caller: client.caller, owner: client.owner } : null,
      build: line.build || null,
      lastSeen: line.lastSeen ? iso(line.lastSeen) : null,
      cells: versions.map((version) => line.cellAt(version)),
    };
  });
  return { versions, served: served?.length ? served : null, rows, builds: lines.size };
}

export async function cellOf(
  gatewayId: string,
  { client, build, version }: Parsed<typeof getCell>["query"],
): Promise<Reply<typeof getCell>> {
  if (!client !== !build) throw new Refusal("invalid", "Give a client and a build, or neither for the gateway.");
  const { key } = await findGateway(gatewayId);
  const [cells, ids, revisions] = await Promise.all([
    client ? cellsOfClients([client], [build ?? ""]) : cellsOfGateway(key),
    runIdsOf({ ...(client ? { clientIds: [client] } : { gatewayKey: key }), build, version, limit: RUNS_SHOWN }),
    revisionsOf(pool(), key),
  ]);
  const now = Date.now();
  const { status, origin, testedAt, missing, scenarios } =
    cells.find((cell) => cell.version === version) ??
    judge([], { subject: client ? "client" : "gateway", version, now, revision: currentRevision(revisions, now) });
  return {
    version,
    status,
    origin,
    testedAt,
    missing,
    scenarios: scenarios.map(({ scenario, outcome, detail, path, origin, runId, testedAt, isStale }) => ({
      scenario,
      outcome,
      detail,
      path,
      origin,
      runId,
      isStale,
      testedAt: iso(testedAt),
    })),
    runs: await readRuns(ids),
  };
}
