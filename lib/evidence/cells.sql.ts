import { itemAt } from "@/lib/base/collections";
import { pool, query } from "@/lib/base/sql";
import { revisionsOf } from "@/lib/gateways/find";
import { currentRevision } from "@/lib/gateways/version-diff";
import { isDefaultBuild } from "@/lib/protocol/client-names";
import { type Judged, judge, type Standing } from "./status";
import { ORIGIN_OF, type Way } from "./vocabulary";

export interface BuildCell extends Judged {
  clientId: number;
  build: string;
  /** Many programs send this build string, so the one that was tested may not be the one that calls. */
  isDefaultBuild: boolean;
}

const MAX_REMEMBERED = 20;

type Row = Standing & { way: Way; clientId: number; name: string; build: string; version: string };

async function selectStandings(where: string, values: unknown[]): Promise<Row[]> {
  const rows = await query<Row>(
    pool(),
    `SELECT DISTINCT ON (i.client_id, r.build, r.version, x.scenario, r.path)
            i.client_id AS "clientId", i.name, r.build, r.version, r.path, r.way, r.id AS "runId", r.tested_at AS "testedAt",
            x.scenario, x.outcome, x.detail
     FROM evidence_run r
     JOIN evidence_result x ON x.run_id = r.id
     LEFT JOIN identity i ON (i.name, i.caller) = (r.identity_name, r.identity_caller)
     WHERE ${where} AND NOT EXISTS (SELECT FROM evidence_run later WHERE later.supersedes_id = r.id)
     ORDER BY i.client_id, r.build, r.version, x.scenario, r.path,
              x.outcome IN ('passed', 'failed') DESC, r.tested_at DESC, x.outcome = 'failed' DESC, r.id DESC`,
    values,
  );
  for (const row of rows) row.origin = ORIGIN_OF[row.way];
  return rows;
}

let remembered = { head: 0, rows: new Map<string, Row[]>() };

/** Evidence, and whose it is, changes only by audited writes. So it is read again only once the log has grown. */
async function standingsOfClients(clientIds: number[], builds: string[] | undefined): Promise<Row[]> {
  const [{ head = 0 } = {}] = await query<{ head: number }>(pool(), "SELECT max(sequence) AS head FROM audit_entry");
  if (head !== remembered.head || remembered.rows.size > MAX_REMEMBERED) remembered = { head, rows: new Map() };
  const [known, values] = [remembered.rows, [clientIds.toSorted(), builds?.toSorted()]];
  const key = JSON.stringify(values);
  const rows =
    known.get(key) ??
    (await selectStandings("i.client_id = ANY($1) AND ($2::text[] IS NULL OR r.build = ANY($2))", values));
  known.set(key, rows);
  return rows;
}

/** The cells that have evidence, from whichever gateway it was recorded on. */
export async function cellsOfClients(clientIds: number[], builds?: string[]): Promise<BuildCell[]> {
  const [rows, now] = [await standingsOfClients(clientIds, builds), Date.now()];
  return [...Map.groupBy(rows, ({ clientId, build, version }) => `${clientId} ${version} ${build}`).values()].map(
    (own) => {
      const { clientId, build, version } = itemAt(own, 0);
      return {
        clientId,
        build,
        isDefaultBuild: own.some(({ name }) => isDefaultBuild(name, build)),
        ...judge(own, { subject: "client", version, now }),
      };
    },
  );
}

export async function cellsOfGateway(gatewayKey: number): Promise<Judged[]> {
  const now = Date.now();
  const [rows, revisions] = await Promise.all([
    selectStandings("r.gateway_key = $1 AND r.identity_name IS NULL", [gatewayKey]),
    revisionsOf(pool(), gatewayKey),
  ]);
  const revision = currentRevision(revisions, now);
  return [...Map.groupBy(rows, ({ version }) => version)].map(([version, own]) =>
    judge(own, { subject: "gateway", version, now, revision }),
  );
}

export async function clientsTestedOn(gatewayKey: number): Promise<number[]> {
  const rows = await query<{ id: number }>(
    pool(),
    `SELECT DISTINCT i.client_id AS id FROM evidence_run r
     JOIN identity i ON (i.name, i.caller) = (r.identity_name, r.identity_caller) WHERE r.gateway_key = $1`,
    [gatewayKey],
  );
  return rows.map(({ id }) => id);
}

export interface RunFilter {
  /** Takes the runs of the gateway itself. */
  gatewayKey?: number;
  clientIds?: number[];
  build?: string;
  version?: string;
  limit?: number;
}

/** Newest first, superseded ones included. */
export async function runIdsOf({ gatewayKey, clientIds = [], build, version, limit }: RunFilter): Promise<number[]> {
  const rows = await query<{ id: number }>(
    pool(),
    `SELECT r.id FROM evidence_run r LEFT JOIN identity i ON (i.name, i.caller) = (r.identity_name, r.identity_caller)
     WHERE (r.gateway_key = $1 AND r.identity_name IS NULL OR i.client_id = ANY($2))
       AND ($3::text IS NULL OR r.build = $3) AND ($4::text IS NULL OR r.version = $4)
     ORDER BY r.id DESC LIMIT $5`,
    [gatewayKey, clientIds, build, version, limit],
  );
  return rows.map(({ id }) => id);
}
