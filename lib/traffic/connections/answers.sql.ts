import { query, type Sql } from "@/lib/base/sql";
import { iso } from "@/lib/base/time";
import { type Answer, DISPUTE_LASTS } from "./answers";

/** The versions answered under the keys in $2, by hopping along the index: a busy key has a great many answers. */
const VERSIONS = `WITH RECURSIVE answered(key, version) AS (
  SELECT wanted, (SELECT min(version) FROM answer WHERE gateway_key = $1 AND key = wanted) FROM unnest($2::bigint[]) wanted
  UNION ALL
  SELECT key, (SELECT min(version) FROM answer WHERE gateway_key = $1 AND key = answered.key AND version > answered.version)
  FROM answered WHERE version IS NOT NULL)`;

const ROWS = "json_to_recordset($3) given(key bigint, version text, at timestamptz)";

const parametersOf = (gatewayKey: number, answers: Answer[]): unknown[] => [
  gatewayKey,
  [...new Set(answers.map(({ key }) => key))],
  JSON.stringify(answers.map((answer) => ({ ...answer, at: iso(answer.at) }))),
];

/** Under each key, the last answer with each version before that time. */
export async function answersBefore(sql: Sql, gatewayKey: number, keys: number[], time: number): Promise<Answer[]> {
  if (keys.length === 0) return [];
  return query(
    sql,
    `${VERSIONS} SELECT key, version, at FROM answered, LATERAL (
       SELECT at FROM answer WHERE gateway_key = $1 AND key = answered.key AND version = answered.version AND at < $3
       ORDER BY at DESC LIMIT 1) last WHERE version IS NOT NULL`,
    [gatewayKey, keys, iso(time)],
  );
}

export async function replaceAnswers(sql: Sql, gatewayKey: number, stale: Answer[], fresh: Answer[]): Promise<void> {
  if (stale.length > 0) {
    await sql.query(
      `DELETE FROM answer a USING ${ROWS} WHERE a.gateway_key = $1 AND a.key = ANY($2)
         AND a.key = given.key AND a.version = given.version AND a.at = given.at`,
      parametersOf(gatewayKey, stale),
    );
  }
  if (fresh.length > 0) {
    await sql.query(
      `INSERT INTO answer (gateway_key, key, version, at) SELECT $1, * FROM ${ROWS} WHERE key = ANY($2)`,
      parametersOf(gatewayKey, fresh),
    );
  }
}

/** The seconds, from `from` on, with a handshake that one of these earlier answers may be alone in disputing. */
export async function momentsDisputedBy(
  sql: Sql,
  gatewayKey: number,
  answers: Answer[],
  from: number,
): Promise<number[]> {
  if (answers.length === 0) return [];
  const rows = await query<{ at: number }>(
    sql,
    `${VERSIONS}, changed AS (SELECT key, version, max(at) AS at FROM ${ROWS} GROUP BY 1, 2)
     SELECT DISTINCT date_trunc('second', disputed.at) AS at
     FROM changed JOIN answered ON answered.key = changed.key AND answered.version <> changed.version, LATERAL (
       SELECT at FROM answer WHERE gateway_key = $1 AND key = changed.key AND version = answered.version AND at >= $4
         AND at < least(changed.at + $5 * interval '1 millisecond', (
           SELECT min(at) + interval '1 second' FROM answer
           WHERE gateway_key = $1 AND key = changed.key AND version = changed.version AND at >= $4))
       OFFSET 0) disputed`,
    [...parametersOf(gatewayKey, answers), iso(from), DISPUTE_LASTS],
  );
  return rows.map(({ at }) => at);
}
