import { defineConfig } from "@playwright/test";
import { launchOptions } from "./scripts/chromium.mjs";

export default defineConfig({
  testDir: "e2e",
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: { launchOptions, viewport: { width: 1440, height: 900 }, actionTimeout: 20_000 },
});
