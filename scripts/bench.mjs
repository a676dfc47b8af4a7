import { existsSync } from "node:fs";
import { build, run } from "./prepare.mjs";

await build();
if (!existsSync("bench/peers/node_modules"))
  run("npm install --prefix bench/peers --no-package-lock --ignore-scripts --no-audit --no-fund");
run(
  `tsx bench/run.ts ${process.argv
    .slice(2)
    .map((flag) => JSON.stringify(flag))
    .join(" ")}`,
);
