import { chromium } from "@playwright/test";
import { launchOptions } from "@/scripts/chromium.mjs";
import type { Server } from "./fleet";
import { latency, report } from "./measure";

const [BARS, ROW] = [".recharts-bar-rectangle", "tbody tr"];

/** A path is under the gateway's unless it starts with a slash. */
const SCREENS: [title: string, path: string, drawn: string][] = [
  ["Overview", "", BARS],
  ["Clients", "clients", ROW],
  ["A client's", "clients/ID", BARS],
  ["Errors", "errors", ".recharts-line"],
  ["Requests", "requests", ROW],
  ["Changes", "changes", "[aria-current=step]"],
  ["Proposal", "changes/new?remove=2025-11-25", "[aria-label=Reasons] li"],
  ["Evidence", "evidence", ROW],
  ["Retirement", "retirement", ROW],
  ["Alerts", "alerts", ROW],
  ["Audit", "audit", ROW],
  ["Sources", "sources", "[aria-label=Sources] tbody tr"],
  ["Gateways", "/gateways", "tbody tr:last-child [role=img]"],
];

/** From navigation, with scripts in the browser's cache, to the first chart, row or verdict. */
export async function benchScreens(
  { erawatch: { url }, setupLink }: Server,
  gateway: string,
  clientId: number,
): Promise<void> {
  if (!launchOptions.executablePath) return report("Screens", "not timed: no Chromium", "");
  await using browser = await chromium.launch(launchOptions);
  const page = await browser.newPage();
  const person = { name: "Benchmark", email: "benchmark@example.com", password: crypto.randomUUID() };
  await page.request.post(`${url}/api/v1/invitations/accept`, {
    data: { ...person, secret: setupLink.split("#")[1] },
  });
  await page.request.post(`${url}/api/auth/sign-in/email`, { data: person, headers: { origin: url } });
  for (const [title, path, drawn] of SCREENS) {
    const address = new URL(path.replace("ID", String(clientId)), `${url}/gateways/${gateway}/`).href.replace(
      /\/$/,
      "",
    );
    const open = async (): Promise<void> => {
      await page.goto(address, { waitUntil: "commit" });
      await page.waitForFunction((selector) => document.querySelector(selector) !== null, drawn);
    };
    // Otherwise each run would wait behind the reads that the one before left unfinished.
    await latency(`${title} screen`, open, 10, () => page.waitForLoadState("networkidle"));
  }
}
