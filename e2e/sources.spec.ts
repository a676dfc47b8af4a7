import { iso } from "@/lib/base/time";
import { connectGateway } from "@/lib/gateways/schemas";
import { CLIENT_OPTIONS, visit } from "@/lib/simulator/fleet";
import { REGION } from "@/lib/simulator/records";
import { startSimulator } from "@/lib/simulator/simulator";
import { createAccount, expect, expectAccessible, GATEWAY, test } from "./kit";

test("a connected gateway's logs are found and polled; a mapped access log is pushed", async ({ page, install }) => {
  const aws = await startSimulator();
  const erawatch = install({ ...aws.environment, ERAWATCH_POLL_SECONDS: "0.5" });
  try {
    const { url, setupLink } = await erawatch.start();
    await visit(aws.addGateway(GATEWAY, ["2025-11-25"]), {
      name: "app",
      build: "1",
      caller: "app",
      options: CLIENT_OPTIONS.legacy,
    });
    await erawatch.api(connectGateway, { params: { gatewayId: GATEWAY }, body: { region: REGION } });
    await createAccount(page, setupLink, "Admin");
    await page.goto(`${url}/gateways/${GATEWAY}/sources`);
    const row = (table, name) => page.getByRole("table", { name: table, exact: true }).getByRole("row", { name });

    await test.step("what is on can be polled, and what is off comes with its command", async () => {
      await row("Log deliveries", /^CloudTrail/)
        .getByRole("button", { name: "Poll" })
        .click();
      await page.getByLabel("Days to read back").fill("1");
      await page.getByRole("button", { name: "Start polling" }).click();
      await expect(row("Polled sources", /^CloudTrail/)).toContainText("Up to date");
      await row("Log deliveries", /^Interceptor/)
        .getByRole("button", { name: "Turn on" })
        .click();
      await expect(page.getByRole("dialog")).toContainText(`GatewayId=${GATEWAY}`);
      await page.keyboard.press("Escape");
    });

    const line = JSON.stringify({ ts: iso(Date.now()), code: 200, who: "billing", mcp: { version: "2025-06-18" } });
    await test.step("a mapping shows how it reads a sample before it is saved", async () => {
      await page.getByRole("button", { name: "Map fields" }).click();
      await page.getByLabel("Sample lines").fill(line);
      const paths = {
        Time: "ts",
        "HTTP status": "code",
        "Authenticated caller": "who",
        "MCP-Protocol-Version header": "mcp.version",
      };
      for (const [label, path] of Object.entries(paths))
        await page.getByRole("dialog").getByLabel(label, { exact: true }).fill(path);
      await expect(row("How the sample is read", /billing/)).toContainText(/2025-06-18.*Working call/);
      await expectAccessible(page);
      await page.getByRole("button", { name: "Save mapping" }).click();
      await expect(page.getByRole("region", { name: "Access logs of other gateways" })).toContainText("mcp.version");
    });

    await test.step("a pushed line is read by it, and its sender is listed", async () => {
      const resource = { attributes: [{ key: "service.name", value: { stringValue: "edge" } }] };
      const response = await page.request.post(`${url}/v1/logs?wait=true`, {
        headers: { authorization: `Bearer ${erawatch.token}`, "x-erawatch-gateway": GATEWAY },
        data: { resourceLogs: [{ resource, scopeLogs: [{ logRecords: [{ body: { stringValue: line } }] }] }] },
      });
      expect(await response.json()).toEqual({});
      await page.reload();
      await expect(row("Sources", /^Access logs/)).toContainText("Cannot see client names and handshakes, error codes");
      await row("Pushed sources", /edge/).getByRole("checkbox").click();
      await expect(row("Pushed sources", /edge/).getByRole("checkbox")).toBeChecked();
      await expectAccessible(page);
    });
  } finally {
    await erawatch.stop();
    aws.stop();
  }
});
