import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { benchIngest } from "./ingest";
import { benchReads } from "./reads";

const { values } = parseArgs({
  options: { megabytes: { type: "string", default: "1000" }, requests: { type: "string", default: "10000000" } },
});
const [megabytes, requests] = [Number(values.megabytes), Number(values.requests)];

console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.versions.node}\n`);
if (megabytes > 0) {
  await benchIngest("application", 2);
  await benchIngest("application", megabytes);
  await benchIngest("cloudtrail", megabytes / 4);
}
if (requests > 0) await benchReads(requests);
