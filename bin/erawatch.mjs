#!/usr/bin/env node
import "./require-node.mjs";
import { existsSync } from "node:fs";
import { dirname } from "node:path";

const main = new URL("../dist/main.mjs", import.meta.url);
if (!existsSync(main)) {
  console.error("Erawatch is not built yet. Run npm start, or npm run build, in its folder.");
  process.exit(3);
}
process.env.ERAWATCH_HOME = dirname(import.meta.dirname);
process.env.NEXT_TELEMETRY_DISABLED = "1";
await import(main.href);
