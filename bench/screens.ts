import { chromium } from "@playwright/test";
import { launchOptions } from "@/scripts/chromium.mjs";
import type { Server } from "./fleet";
import { latency, report } from "./measure";

const SCREENS: [title: string, path: string, drawn: string][] = [
  ["Overview", "", ".recharts-bar-rectangle"],
  ["Clients", "/clients", "tbody tr"],
  ["A client's", "/clients/ID", ".recharts-bar-rectangle"],
  ["Errors", "/errors", ".recharts-line"],
  ["Requests", "/requests", "tbody tr"],
  ["Evidence", "/evidence", "tbody tr"],
];

/** From navigation, with scripts in the browser's cache, to the first drawn chart or row. */
export async function benchScreens(
  { erawatch: { url }, setupLink }: Server,
  gateway: string,
  clientId: number,
): Promise<void> {
  if (!launchOptions.executablePath) return report("Screens", "not timed: no Chromium", "");
  const browser = await chromium.launch(launchOptions);
  try {
    const page = await browser.newPage();
    const person = { name: "Benchmark", email: "benchmark@example.com", password: crypto.randomUUID() };
    await page.request.post(`${url}/api/v1/invitations/accept`, {
      data: { ...person, secret: setupLink.split("#")[1] },
    });
    await page.request.post(`${url}/api/auth/sign-in/email`, { data: person, headers: { origin: url } });
    for (const [title, path, drawn] of SCREENS) {
      const open = async (): Promise<void> => {
        await page.goto(`${url}/gateways/${gateway}${path.replace("ID", String(clientId))}`, { waitUntil: "commit" });
        await page.waitForFunction((selector) => document.querySelector(selector) !== null, drawn);
      };
      await latency(`${title} screen`, open, 10);
    }
  } finally {
    await browser.close();
  }
}
