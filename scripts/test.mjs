import { build, run } from "./prepare.mjs";

await build();
run("biome check --error-on-warnings");
run("tsc");
run("vitest run");

const { findChromium } = await import("./chromium.mjs");
if (!findChromium()) {
  console.error("The browser tests need Chromium: run `npx playwright install chromium`, or set CHROMIUM_PATH.");
  process.exit(1);
}
run("playwright test");
