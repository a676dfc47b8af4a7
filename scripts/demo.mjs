import { build } from "./prepare.mjs";

await build();
process.argv.splice(2, 0, "demo");
await import("../bin/erawatch.mjs");
