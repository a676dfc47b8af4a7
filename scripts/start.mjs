import { build, bundle } from "./prepare.mjs";

const flags = process.argv.slice(2);
await (flags.includes("--dev") ? bundle() : build());
process.argv.splice(2, 0, "serve");
await import("../bin/erawatch.mjs");
