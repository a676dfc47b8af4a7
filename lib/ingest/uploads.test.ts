import { expect, test, vi } from "vitest";
import { pool } from "@/lib/base/sql";
import { DAY } from "@/lib/base/time";
import {
  jsonLines,
  newGateway,
  play,
  recordsOf,
  START,
  script,
  streamOf,
  TESTER,
  V1125,
  withWorker,
} from "@/lib/testing/kit";
import { vouchedRanges } from "@/lib/traffic/coverage.sql";
import { retireRequests } from "@/lib/traffic/retention/retire";
import { ingest } from "./uploads";

withWorker();

test("an upload says that it reaches past retention, and vouches only for what is kept", async () => {
  const gateway = await newGateway();
  const callsAt = (at) => play(script("app").call(V1125), { gateway: gateway.id, at });
  expect((await gateway.send(callsAt(START + DAY))).droppedBefore).toBeUndefined();
  vi.stubEnv("ERAWATCH_RETENTION_DAYS", "30");
  while (await retireRequests(gateway.key));

  const log = jsonLines(recordsOf([...callsAt(START), ...callsAt(Date.now() - DAY)]));
  const { droppedBefore } = await ingest(TESTER, streamOf(log), {
    name: "late",
    wait: true,
    coversFrom: START,
    coversTo: Date.now(),
  });
  expect(Date.parse(droppedBefore)).toBeGreaterThan(START + DAY);
  expect(await vouchedRanges(pool(), gateway.key, gateway.range)).toMatchObject([{ from: Date.parse(droppedBefore) }]);
});
