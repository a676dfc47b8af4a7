// Runs one job on one engine, in a process of its own, and prints its times and answers as JSON.
const [engineName, job, file, folder, from, to] = process.argv.slice(2);

const RUNS = 11;
const VERSION = "protocolVersion=([0-9-]+)";

const ENGINES = {
  async DuckDB() {
    const { DuckDBInstance } = await import("@duckdb/node-api");
    const connection = await (await DuckDBInstance.create(`${folder}/duck.db`)).connect();
    return {
      rowsOf: async (text) => (await connection.runAndReadAll(text)).getRowsJson(),
      logs: `SELECT request_id, min(event_timestamp) AS time, bool_or(body.isError) AS failed,
          max(regexp_extract(body.requestBody, 'method=([^,}]+)', 1)) AS method,
          max(regexp_extract(body.requestBody, '${VERSION}', 1)) AS version
        FROM read_ndjson('${file}', columns = { request_id: 'VARCHAR', event_timestamp: 'BIGINT',
          body: 'STRUCT(isError BOOLEAN, requestBody VARCHAR)' }) GROUP BY request_id`,
      keep: (select) => `CREATE TABLE request AS ${select}`,
      load: [
        `CREATE TABLE request AS SELECT * FROM read_csv('${file}', header = false, columns = { time: 'BIGINT',
          client: 'VARCHAR', version: 'VARCHAR', working: 'TINYINT', failed: 'TINYINT' }) ORDER BY time`,
        "CHECKPOINT",
      ],
      day: "time // 86400000",
    };
  },
  async ClickHouse() {
    const { Session } = await import("chdb");
    const session = new Session(`${folder}/clickhouse`);
    return {
      rowsOf: async (text) => JSON.parse(session.query(text, "JSONCompact") || "{}").data,
      logs: `SELECT request_id, min(event_timestamp) AS time, max(body.isError) AS failed,
          max(extract(body.requestBody, 'method=([^,}]+)')) AS method, max(extract(body.requestBody, '${VERSION}')) AS version
        FROM file('${file}', JSONEachRow, 'request_id String, event_timestamp Int64, body Tuple(isError Bool, requestBody String)')
        GROUP BY request_id`,
      keep: (select) => `CREATE TABLE request ENGINE = MergeTree ORDER BY time AS ${select}`,
      load: [
        `CREATE TABLE request ENGINE = MergeTree ORDER BY time AS SELECT * FROM file('${file}', CSV,
          'time Int64, client LowCardinality(String), version LowCardinality(String), working UInt8, failed UInt8')`,
        "OPTIMIZE TABLE request FINAL",
      ],
      day: "intDiv(time, 86400000)",
    };
  },
};

async function timed(work) {
  const started = performance.now();
  const rows = await work();
  return { milliseconds: performance.now() - started, rows };
}

async function median(work) {
  const runs = [];
  for (let run = 0; run <= RUNS; run++) runs.push(await timed(work));
  return runs.slice(1).sort((a, b) => a.milliseconds - b.milliseconds)[RUNS >> 1];
}

const JOBS = {
  async logs({ rowsOf, logs, keep }) {
    const adoption = await timed(async () => {
      await rowsOf(keep(logs));
      return rowsOf(`SELECT CASE WHEN failed OR method NOT LIKE 'tools/%' THEN '' WHEN version = '' THEN '2025-era' ELSE version END,
        count(*) FROM request GROUP BY 1`);
    });
    return { adoption };
  },
  async reads({ rowsOf, load, day }) {
    for (const statement of load) await rowsOf(statement);
    const inRange = `FROM request WHERE time >= ${from} AND time < ${to}`;
    return {
      series: await median(() => rowsOf(`SELECT ${day}, version, sum(working) ${inRange} GROUP BY 1, 2`)),
      clients: await median(() =>
        rowsOf(`SELECT client, version, sum(working), count(*), sum(failed), max(time) ${inRange} GROUP BY 1, 2`),
      ),
    };
  },
};

const result = JSON.stringify(await JOBS[job](await ENGINES[engineName]()));
process.stdout.write(result, () => process.exit());
