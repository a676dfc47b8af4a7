import { parentPort } from "node:worker_threads";
import { runWorker } from "./worker";

const stop = new AbortController();
parentPort?.once("message", () => stop.abort());
await runWorker(stop.signal);
process.exit(0);
