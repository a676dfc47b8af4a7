import { join } from "node:path";
import getPort from "get-port";
import open from "open";
import { randomSecret } from "@/lib/base/digest";
import { settings } from "@/lib/base/settings";
import { SECOND } from "@/lib/base/time";
import { serve } from "@/lib/server/serve";
import { startFleet } from "@/lib/simulator/fleet";
import { pointAwsAt, startSimulator } from "@/lib/simulator/simulator";
import { seedDemo, simulateGateways } from "./demo-data";
import { probeCredentialsFor, seedEvidence } from "./demo-evidence";
import { print, printJson } from "./output";
import { untilStopped } from "./until-stopped";

/** Starts afresh each time, in a folder of its own, and never touches AWS or DATABASE_URL. */
export async function demoCommand({ json }: { json?: boolean }): Promise<void> {
  const password = randomSecret();
  const folder = join(settings().ERAWATCH_DATA_DIR, "demo");
  for (const name of ["DATABASE_URL", "ERAWATCH_URL"]) delete process.env[name];
  Object.assign(process.env, {
    ERAWATCH_DATA_DIR: folder,
    ERAWATCH_DEMO_PASSWORD: password,
    ERAWATCH_POLL_SECONDS: "2",
    ERAWATCH_LATE_RECORD_SECONDS: "5",
  });

  // It may run beside a real server.
  process.env.PORT ||= String(await getPort({ port: [3000, 3001, 3002] }));

  const running = await untilStopped(async (onStop) => {
    const simulator = await startSimulator();
    onStop(simulator.stop);
    pointAwsAt(simulator);
    const gatewayUrls = simulateGateways(simulator);
    process.env.ERAWATCH_PROBE_CREDENTIALS = probeCredentialsFor(gatewayUrls);
    const { url } = await serve({ dev: false, emptied: true }, onStop);
    await seedDemo(password);
    await seedEvidence(url);
    for (const gatewayUrl of gatewayUrls) onStop(await startFleet(gatewayUrl, 4 * SECOND));
    return { url, link: `${url}/demo#${password}`, simulator: simulator.url, folder };
  });

  if (json) return printJson(running);
  print(`\nThe demo is running. This link signs you in:\n\n  ${running.link}\n`);
  print(`Simulated AWS: ${running.simulator}\nFor the other commands: export ERAWATCH_DATA_DIR=${folder}`);
  if (process.stdout.isTTY)
    await open(running.link).then(
      (browser) => browser.on("error", () => {}),
      () => {},
    );
}
