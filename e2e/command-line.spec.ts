import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { checkAudit } from "@/lib/audit/schemas";
import { listUploads } from "@/lib/ingest/schemas";
import { expect, GATEWAY, logOf, madeUpCalls, test } from "./kit";

const calls = madeUpCalls(3000);
const requestsOf = async (erawatch) => JSON.parse((await erawatch.run(["report", "--json"])).stdout).requests;

test("ingest reads folders and standard input, and report tells the result", async ({ install }) => {
  const erawatch = install();
  expect(await erawatch.run(["report"])).toMatchObject({
    status: 3,
    stderr: expect.stringContaining("No Erawatch is running here"),
  });
  await erawatch.start();

  const folder = join(erawatch.folder, "logs");
  mkdirSync(join(folder, "trail"), { recursive: true });
  writeFileSync(join(folder, "trail", "000000.gz"), gzipSync(logOf(calls, "cloudtrail")));
  writeFileSync(join(folder, "README.txt"), "Exported on Friday\n");
  const fromFolder = await erawatch.run(["ingest", folder, "--json"]);
  expect(fromFolder.status).toBe(0);
  expect(JSON.parse(fromFolder.stdout)).toMatchObject({
    accepted: calls.length,
    rejected: 0,
    gateways: [GATEWAY],
    unread: [{ file: join(folder, "README.txt") }],
  });
  expect((await erawatch.run(["ingest", join(folder, "README.txt")])).status).toBe(1);
  expect((await erawatch.run(["ingest"], logOf(calls, "waf"))).stdout).toContain("WAF logs");

  expect(await requestsOf(erawatch)).toBe(calls.length);
  expect((await erawatch.run(["report", GATEWAY])).stdout).toMatch(/analytics-bridge .* \d+ downgrade/);
  expect(await erawatch.run(["report", "--from", "01/02/2027"])).toMatchObject({
    status: 3,
    stderr: expect.stringContaining("ISO 8601"),
  });
  expect(await erawatch.api(checkAudit, {})).toMatchObject({ brokenAt: null });
});

test("Ctrl-C and kill -9, even during an upload, leave a folder that starts again", async ({ install }) => {
  const erawatch = install();
  await erawatch.start();
  await erawatch.run(["ingest"], logOf(calls.slice(0, 500), "cloudtrail"));
  expect(await erawatch.run(["serve"])).toMatchObject({
    status: 3,
    stderr: expect.stringContaining("Another Erawatch is using"),
  });
  expect(await erawatch.stop("SIGINT")).toBe(0);

  await erawatch.start();
  expect(await requestsOf(erawatch)).toBe(500);
  const many = madeUpCalls(30_000);
  const file = join(erawatch.folder, "trail.log");
  writeFileSync(
    file,
    logOf(
      many.map((call) => ({ ...call, requestId: `other-${call.requestId}` })),
      "cloudtrail",
    ),
  );
  const interrupted = erawatch.run(["ingest", file]);
  await expect.poll(async () => (await erawatch.api(listUploads, {})).uploads.length, { intervals: [50] }).toBe(2);
  await new Promise((resolve) => setTimeout(resolve, 500));
  await erawatch.stop("SIGKILL");
  await interrupted;

  await erawatch.start();
  expect((await erawatch.run(["ingest", file])).status).toBe(0);
  expect(await requestsOf(erawatch)).toBe(500 + many.length);
});

test("with no PostgreSQL on the machine, PGlite serves uploaded files", async ({ install }) => {
  const erawatch = install({ ERAWATCH_POSTGRES_BIN: "/nowhere" });
  expect((await erawatch.start()).database).toContain("PGlite");
  await Promise.all(["cloudtrail", "waf"].map((source) => erawatch.run(["ingest"], logOf(calls, source))));
  await erawatch.stop("SIGKILL");
  await erawatch.start();
  expect(await requestsOf(erawatch)).toBe(calls.length);
});
