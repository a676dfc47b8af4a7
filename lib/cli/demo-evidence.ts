import { SYSTEM } from "@/lib/audit/chain";
import { finishTest, openTest } from "@/lib/evidence/client-test/client-tests";
import { probeFromServer } from "@/lib/evidence/probe/from-server";
import { configureEvidence } from "@/lib/evidence/settings";
import { allGateways } from "@/lib/gateways/find";
import { FIRST_MODERN_VERSION } from "@/lib/protocol/versions";
import { SIMULATED_TOOL } from "@/lib/simulator/data-plane";
import { liveVisitors, visit } from "@/lib/simulator/fleet";

const TESTED = ["checkout-agent", "helpdesk-bot", "returns-assistant"];

/** Must be in the environment before the worker starts. */
export const probeCredentialsFor = (urls: string[]): string =>
  JSON.stringify(
    Object.fromEntries(
      urls.map((url) => [
        url,
        { auth: { kind: "bearer", token: "probe:demo" }, badTokens: { wrongIssuer: "stranger" } },
      ]),
    ),
  );

/** None of this is made up: the probe and the client tests really run. */
export async function seedEvidence(serverUrl: string): Promise<void> {
  const gateways = await allGateways();
  for (const { id } of gateways) {
    await configureEvidence(SYSTEM, id, { safeTool: { name: SIMULATED_TOOL, arguments: { query: "umbrella" } } });
    await probeFromServer(SYSTEM, id);
  }
  for (const visitor of liveVisitors().filter(({ name }) => TESTED.includes(name))) {
    const test = await openTest(SYSTEM, gateways[0]?.id ?? "", {
      supportedVersions: [FIRST_MODERN_VERSION],
      minutes: 5,
    });
    // A client that is turned away fails its test, which is a result too.
    await visit(serverUrl + test.path, visitor).catch(() => {});
    await finishTest(SYSTEM, test.id, { note: "Demo data: a real SDK client in this client's name." });
  }
}
