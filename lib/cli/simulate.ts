import { SECOND } from "@/lib/base/time";
import { usualLogGroup } from "@/lib/ingest/schemas";
import { startFleet } from "@/lib/simulator/fleet";
import { LEGACY_VERSIONS } from "@/lib/simulator/history";
import { AWS_SOURCES } from "@/lib/simulator/records";
import { startSimulator } from "@/lib/simulator/simulator";
import { print, printJson } from "./output";
import { untilStopped } from "./until-stopped";

const GATEWAY = "simulated-a1b2c3d4e5";

export async function simulateCommand({
  port,
  fleet,
  json,
}: {
  port: number;
  fleet?: boolean;
  json?: boolean;
}): Promise<void> {
  const running = await untilStopped(async (onStop) => {
    const simulator = await startSimulator(port);
    onStop(simulator.stop);
    const mcpUrl = simulator.addGateway(GATEWAY, LEGACY_VERSIONS);
    if (fleet) onStop(await startFleet(mcpUrl, 4 * SECOND));
    const logGroups = Object.fromEntries(AWS_SOURCES.map((source) => [source, usualLogGroup(source, GATEWAY)]));
    return { url: simulator.url, gateway: GATEWAY, mcpUrl, logGroups, environment: simulator.environment };
  });

  if (json) return printJson(running);
  print(
    `Simulating ${GATEWAY}. Its MCP endpoint takes "Authorization: Bearer CALLER:TOKEN_ID":\n\n  ${running.mcpUrl}\n`,
  );
  print("Point Erawatch or the AWS CLI at it:\n\n  unset AWS_PROFILE");
  for (const [name, value] of Object.entries(running.environment)) print(`  export ${name}=${value}`);
  print("\nLog groups:\n");
  for (const [source, group] of Object.entries(running.logGroups)) print(`  ${source.padEnd(12)} ${group}`);
}
