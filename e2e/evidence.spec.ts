import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DAY, iso } from "@/lib/base/time";
import { registerGateway } from "@/lib/gateways/schemas";
import { history, LEGACY_VERSIONS } from "@/lib/simulator/history";
import { PERSONAS } from "@/lib/simulator/personas";
import { AWS_SOURCES } from "@/lib/simulator/records";
import { startSimulator } from "@/lib/simulator/simulator";
import { takeClientTest } from "@/lib/testing/mcp-clients";
import { button, createAccount, expect, expectAccessible, GATEWAY, goTo, logOf, test } from "./kit";

const MODERN = "2026-07-28";
const SERVED = [...LEGACY_VERSIONS, MODERN];
const CLIENT = { name: "returns-assistant", build: "2.3.1" };

async function downloaded(page, control, path) {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  await download.saveAs(path);
  return path;
}

test("from a client test to a matrix cell, a changed verdict and a verified export", async ({ page, install }) => {
  const erawatch = install();
  const { url, setupLink } = await erawatch.start();
  const inFolder = (...names) => join(erawatch.folder, ...names);
  const [from, to] = [Date.now() - 37 * DAY, Date.now()];
  await erawatch.api(registerGateway, {
    body: { id: GATEWAY, history: [{ since: iso(from), supportedVersions: SERVED }] },
  });
  const personas = PERSONAS.filter(({ name }) => [CLIENT.name, "catalog-crawler"].includes(name));
  const calls = [...history({ gateway: GATEWAY, from, to, requests: 1200, modernSince: from, personas })];
  const logs = AWS_SOURCES.map((source) => logOf(calls, source)).join("");
  expect((await erawatch.run(["ingest", "--covers-from", iso(from), "--covers-to", iso(to)], logs)).status).toBe(0);
  await createAccount(page, setupLink, "Admin");
  const dialog = page.getByRole("dialog").last();

  await test.step("dropping the legacy versions would break a client", async () => {
    expect((await erawatch.run(["propose", "--versions", MODERN, "--reason", "Retire legacy"])).status).toBe(0);
    await page.goto(`${url}/gateways/${GATEWAY}/changes/1`);
    await expect(page.getByRole("region", { name: "Verdict" })).toContainText("1 client breaks");
  });

  await test.step("that build is tested against the proposed list, and graded live", async () => {
    await button(page, "Test a client").click();
    await button(dialog, "Open a test address").click();
    const address = await page.getByRole("region", { name: "Test address" }).locator("pre").innerText();
    expect(await takeClientTest(address, "auto", { ...CLIENT, capabilities: { elicitation: { form: {} } } })).toBe(
      true,
    );
    await expect(page.getByRole("region", { name: MODERN })).toContainText("It brought back an answer");
    await expectAccessible(page);
    await button(page, "Finish and record").click();
    await page.getByRole("link", { name: `${CLIENT.name} ${CLIENT.build} on ${MODERN}` }).click();
    await expect(dialog).toContainText("Observed, client alone, run 1");
    await expectAccessible(page);
    await page.keyboard.press("Escape");
    await expect(page.getByRole("link", { name: `${CLIENT.name} ${CLIENT.build} on ${MODERN}: Passed` })).toBeVisible();
    expect(await takeClientTest(address, "auto", CLIENT)).toBe(false);
  });

  await test.step("results are imported, recorded and corrected", async () => {
    const folder = inFolder("results", "server-tools-list-2026-12-30T09-00-00-000Z");
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "checks.json"), JSON.stringify([{ id: "tools-list", status: "SUCCESS" }]));
    await button(page, "Import").click();
    await dialog.getByLabel("Folder").setInputFiles(inFolder("results"));
    await button(dialog, "Import").click();
    await dialog.getByRole("link", { name: `The gateway on ${MODERN}` }).click();
    await expect(dialog).toContainText("To pass, it needs: Discovery or handshake");

    await dialog.getByText("Run 2: Conformance suite").click();
    await button(dialog, "Correct").click();
    await dialog.getByRole("combobox", { name: "Outcome" }).selectOption("Skipped");
    await dialog.getByLabel("What was wrong").fill("It ran against staging");
    await dialog
      .getByLabel("Attachments")
      .setInputFiles({ name: "why.txt", mimeType: "text/plain", buffer: Buffer.from("staging") });
    await button(dialog, "Record").click();
    await expect(page.getByText("Superseded by run 3")).toBeVisible();
    await dialog.getByText("Run 3: Recorded result").click();
    const attached = await downloaded(page, dialog.getByRole("link", { name: "why.txt" }), inFolder("why.txt"));
    expect(readFileSync(attached, "utf8")).toBe("staging");
    await page.keyboard.press("Escape");
    await expect(page.getByRole("dialog")).toHaveCount(0);
  });

  await test.step("a real connection is kept, found from the palette", async () => {
    await page.keyboard.press("Control+k");
    await dialog.getByRole("combobox").fill("crawler");
    await expect(dialog.getByRole("option", { name: "catalog-crawler", selected: true })).toBeVisible();
    await page.keyboard.press("Enter");
    await button(page.getByRole("row").filter({ hasText: /→ \d+ call/ }), "Keep")
      .first()
      .click();
    await button(dialog, "Keep it").click();
    await dialog.getByRole("link", { name: `catalog-crawler 1.0.0 on ${MODERN}` }).click();
    await expect(dialog).toContainText("Observed, client through gateway to target");
    await page.keyboard.press("Escape");
    const csv = await downloaded(page, button(page, "Download as CSV: Evidence"), inFolder("matrix.csv"));
    expect(readFileSync(csv, "utf8")).toMatch(
      /\r\nreturns-assistant,2\.3\.1,Passed,"?Untested [\d,]+ calls"?,Untested,Untested,\d{4}-.*Z\r\n/,
    );
  });

  await test.step("the commands probe the gateway and test a client", async () => {
    const aws = await startSimulator();
    const probing = erawatch.run(["probe", "--url", aws.addGateway(GATEWAY, SERVED)], "", {
      ERAWATCH_PROBE_TOKEN: "probe:1",
    });
    expect(await probing.finally(aws.stop)).toMatchObject({ status: 0, stdout: expect.stringContaining("PASSED") });

    const program = `import("./lib/testing/mcp-clients.ts").then((each) => each.takeClientTest(process.argv[1], "v1", { name: "old" }))`;
    const command = [process.execPath, "--import", "tsx", "-e", program, "{url}"];
    expect((await erawatch.run(["test-client", "--", ...command])).status).toBe(0);
    expect(await erawatch.run(["test-client", "--change", "1", "--", ...command])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("has not connected"),
    });
  });

  await test.step("the verdict is now safe, and says why", async () => {
    await page.goto(`${url}/gateways/${GATEWAY}/changes/1`);
    const verdict = page.getByRole("region", { name: "Verdict" });
    await expect(verdict).toContainText("Nobody seen in the window would break");
    await expect(verdict.getByRole("link", { name: `${CLIENT.build} on ${MODERN}` })).toBeVisible();
    await button(page, "Override").click();
    await dialog.getByLabel("Why you override").fill("The only admin");
    await dialog.getByLabel("I understand").check();
    await button(dialog, "Override").click();
    await expect(page.getByRole("dialog")).toHaveCount(0);
  });

  await test.step("the audit log shows it, and its bundle verifies with the server stopped", async () => {
    await goTo(page, "Audit");
    await button(page, "Check the chain").click();
    await expect(page.getByText("The chain is intact")).toBeVisible();
    await page.getByRole("combobox", { name: "Action" }).selectOption("Overrides");
    await expect(page.getByRole("table", { name: "Audit log" }).getByRole("row")).toHaveText([
      /Entry/,
      /The only admin/,
    ]);
    await expectAccessible(page);

    const key = await downloaded(page, page.getByRole("link", { name: "Public key" }), inFolder("key.pem"));
    await button(page, "Export bundle").click();
    const bundle = await downloaded(page, button(dialog, "Export"), inFolder("bundle.zip"));
    expect((await erawatch.run(["export", "--change", "1", "--output", inFolder("change.zip")])).status).toBe(0);
    await page.close();
    await erawatch.stop();

    for (const file of [bundle, inFolder("change.zip")])
      expect(await erawatch.run(["verify", file, "--key", key])).toMatchObject({
        status: 0,
        stdout: expect.stringContaining("Intact"),
      });
    writeFileSync(bundle, readFileSync(bundle).subarray(0, -1));
    expect((await erawatch.run(["verify", bundle, "--key", key])).status).toBe(1);
  });
});
