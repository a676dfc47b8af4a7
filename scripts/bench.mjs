import { existsSync } from "node:fs";
import { build, run } from "./prepare.mjs";

await build();
if (!existsSync("bench/peers/node_modules")) run("npm ci --prefix bench/peers --ignore-scripts --no-audit --no-fund");
run(
  `tsx bench/run.ts ${process.argv
    .slice(2)
    .map((flag) => JSON.stringify(flag))
    .join(" ")}`,
);
