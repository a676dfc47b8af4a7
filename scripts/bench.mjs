import { build, run } from "./prepare.mjs";

await build();
run(
  `tsx bench/run.ts ${process.argv
    .slice(2)
    .map((flag) => JSON.stringify(flag))
    .join(" ")}`,
);
