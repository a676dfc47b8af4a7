import { existsSync } from "node:fs";
import { chromium } from "@playwright/test";
import which from "which";

/** CHROMIUM_PATH, else Playwright's own download, else a browser on the PATH. */
export function findChromium() {
  const onPath = ["chromium", "chromium-browser", "google-chrome"].map((name) => which.sync(name, { nothrow: true }));
  return [process.env.CHROMIUM_PATH, chromium.executablePath(), ...onPath].find((path) => path && existsSync(path));
}

export const launchOptions = {
  executablePath: findChromium(),
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ],
};
