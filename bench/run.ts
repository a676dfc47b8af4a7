import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { DAY, floorTo, HOUR, SECOND } from "@/lib/base/time";
import { benchCalls } from "./calls";
import { benchExport } from "./export";
import { addGateway, withServer } from "./fleet";
import { benchIngest } from "./ingest";
import { benchLarge } from "./large";
import { benchLive } from "./live";
import { benchReads, loadUsual } from "./reads";

const PARTS = ["ingest", "reads", "calls", "live", "large", "export"];
const GATEWAY = "bench-usual";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    scale: { type: "string", default: "1" },
    "live-minutes": { type: "string", default: "2" },
    "live-seconds": { type: "string", default: "60" },
  },
});
const unknown = positionals.find((part) => !PARTS.includes(part));
if (unknown) throw new Error(`There is no part "${unknown}". The parts are ${PARTS.join(", ")}.`);
const wants = (...parts: string[]): boolean =>
  positionals.length === 0 || parts.some((part) => positionals.includes(part));
const scale = Number(values.scale);
// The live part takes the last whole hour.
const to = floorTo(Date.now() - 2 * HOUR, DAY);

console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`);
if (wants("ingest")) await benchIngest(1000 * scale);
if (wants("reads", "calls", "live")) {
  await withServer(async (server) => {
    if (wants("reads", "calls")) await loadUsual(server, GATEWAY, to, 10_000_000 * scale);
    else await addGateway(server.erawatch, GATEWAY, to - DAY, to);
    if (wants("reads")) await benchReads(server, GATEWAY, { from: to - 30 * DAY, to });
    if (wants("calls")) await benchCalls("200 clients, one gateway and 30 days", server, GATEWAY, to);
    if (wants("live"))
      await benchLive(
        server.erawatch,
        GATEWAY,
        Number(values["live-minutes"]),
        Number(values["live-seconds"]) * SECOND,
      );
  });
}
if (wants("large")) await withServer((server) => benchLarge(server, to, 1_200_000 * scale));
if (wants("export")) await benchExport(100_000 * scale);
console.log(`\nThe benchmark took ${(performance.now() / 60_000).toFixed(1)} minutes.`);
