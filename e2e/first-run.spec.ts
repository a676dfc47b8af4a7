import { gzipSync } from "node:zlib";
import { PRIVATE_TEXT } from "@/lib/simulator/script";
import { button, createAccount, expect, expectAccessible, GATEWAY, goTo, logOf, madeUpCalls, test } from "./kit";

test("from the first sign-in, through an upload, to the cause of a downgrade", async ({ page, install }) => {
  const erawatch = install();
  const { url, setupLink } = await erawatch.start();
  const calls = madeUpCalls(5000);
  const file = (name, content) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });
  const receipts = page.getByRole("list", { name: "Receipts" });

  await test.step("the dashboard is closed until the one-time link creates the admin", async () => {
    await page.goto(`${url}/gateways`);
    await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
    await expectAccessible(page);
    await createAccount(page, setupLink, "Admin");
    await expect(page.getByRole("heading", { name: "Welcome to Erawatch" })).toBeVisible();
    await expectAccessible(page);
  });

  await test.step("application logs alone give adoption, and say what they cannot see", async () => {
    const log = `${logOf(calls, "application")}{"cut short ${PRIVATE_TEXT}\n`;
    expect(log.length).toBeGreaterThan(10 * 2 ** 20);
    await page
      .locator("input[type=file]")
      .setInputFiles([file("application.log", log), file("notes.txt", "Ask about the logs\n")]);
    await expect(receipts).toContainText(`${(log.split("\n").length - 2).toLocaleString("en-US")} accepted`);
    await expect(receipts).toContainText("1 rejected");
    await expect(receipts).toContainText("This looks like plain text");
    await receipts.getByRole("link", { name: GATEWAY }).click();
    await expect(page.getByText(/% of working calls use 2026-07-28/)).toBeVisible();
    await expect(page.getByRole("region", { name: "What the sources cannot see" })).toContainText(
      "Turn on CloudTrail data events",
    );
    await expect(page.getByRole("region", { name: "Versions" })).toContainText("2025-era");
    await expectAccessible(page);
  });

  await test.step("CloudTrail and WAF logs, dropped on Sources, fill that in", async () => {
    await goTo(page, "Sources");
    const files = ["cloudtrail", "waf"].map((source) => [
      `${source}.gz`,
      gzipSync(logOf(calls, source)).toString("base64"),
    ]);
    const dataTransfer = await page.evaluateHandle((files) => {
      const transfer = new DataTransfer();
      for (const [name, data] of files)
        transfer.items.add(new File([Uint8Array.from(atob(data), (char) => char.charCodeAt(0))], name));
      return transfer;
    }, files);
    await page.getByText("Drop log files here").dispatchEvent("drop", { dataTransfer });
    await expect(receipts.getByText(`${calls.length.toLocaleString("en-US")} accepted`)).toHaveCount(2);
    await expect(page.getByRole("row", { name: /WAF logs Cannot see/ })).toContainText("100%");
    await expect(page.getByRole("region", { name: "What the sources cannot see" })).toHaveCount(0);
    await expectAccessible(page);
  });

  await test.step("the charts can be read and zoomed", async () => {
    await goTo(page, "Overview");
    await expect(page.getByText("2 downgraded")).toBeVisible();
    const chart = page.getByRole("figure", { name: "Adoption" });
    await expect(chart.locator(".recharts-bar-rectangle rect").first()).toBeVisible();
    const { x, y, width } = await chart.boundingBox();
    await page.mouse.move(x + width * 0.7, y + 100, { steps: 3 });
    await expect(chart.locator(".recharts-tooltip-wrapper")).toContainText(/2026-07-28\d+%/);
    await page.mouse.down();
    await page.mouse.move(x + width * 0.9, y + 100, { steps: 5 });
    await expect(chart.locator(".recharts-reference-area")).toBeVisible();
    await page.mouse.up();
    await expect(page).toHaveURL(/from=.*to=/);
    await page.goBack();
    await expect(page).not.toHaveURL(/from=/);
    await expectAccessible(page);
  });

  await test.step("a downgrade leads to its cause, its connections and its requests", async () => {
    await page
      .getByRole("region", { name: "Needs attention" })
      .getByRole("row", { name: /analytics-bridge/ })
      .getByRole("link", { name: /Downgrade/ })
      .click();
    await expect(page.getByRole("heading", { name: "A proxy drops Mcp-Method" })).toBeVisible();
    await expectAccessible(page);
    await page
      .getByRole("link", { name: /discover 2026-07-28 → 400 -32020 → initialize 2025-11-25 → \d+ calls/ })
      .first()
      .click();
    const probe = page.getByRole("row", { name: /server\/discover/ });
    await expect(probe).toContainText("recovered");
    await expectAccessible(page);
    await probe.getByRole("button").click();
    await expect(page.getByRole("dialog")).toContainText("The header and the body's _meta both name it.");
    await expect(page.getByRole("dialog")).toContainText(/Application logs.*CloudTrail.*WAF logs/);
    await expectAccessible(page);
    await page.keyboard.press("Escape");
    await expect(probe.getByRole("button")).toBeFocused();

    await page.getByLabel("Request id or trace id").fill(calls[7].traceId);
    await page.keyboard.press("Enter");
    await expect(page.getByRole("table", { name: "Requests" }).getByRole("row")).toHaveCount(2);
  });

  await test.step("an operator labels, merges and splits a client", async () => {
    await page.goto(`${url}/gateways/${GATEWAY}/clients`);
    await expectAccessible(page);
    await page.getByRole("link", { name: "returns-assistant" }).click();
    await expect(page.getByText("versionNegotiation")).toBeVisible();
    await page.getByRole("button", { name: "Edit" }).click();
    await page.getByLabel("Owner").fill("<b>Returns</b> team");
    await page.getByLabel("team", { exact: true }).fill("after-sales");
    await page.getByRole("combobox", { name: "Expected version" }).selectOption("2026-07-28");
    await expectAccessible(page);
    await page.getByRole("button", { name: "Save" }).click();
    await expect(page.getByRole("region", { name: "Profile" })).toContainText("<b>Returns</b> team");
    await expect(page.getByRole("heading", { name: "It is below its expected version" })).toBeVisible();

    await page.getByRole("button", { name: "Merge" }).click();
    await page.getByLabel("Merge into").selectOption({ label: "helpdesk-bot" });
    await page.getByRole("dialog").getByRole("button", { name: "Merge" }).click();
    await expect(page.getByRole("heading", { level: 1 })).toContainText("helpdesk-bot");
    await expect(page.getByRole("region", { name: "Callers" })).toContainText("svc-returns");
    await page.getByRole("button", { name: "Split" }).click();
    await page.getByLabel("Make a client of its own").selectOption({ label: "The name returns-assistant" });
    await page.getByRole("dialog").getByRole("button", { name: "Split" }).click();
    await expect(page.getByRole("region", { name: "Callers" })).not.toContainText("svc-returns");
  });

  await test.step("errors break down by label", async () => {
    await goTo(page, "Errors");
    await expect(page.getByRole("link", { name: /-32022.*recovered by retry/ })).toBeVisible();
    await page.getByLabel("Break down by").selectOption("label:team");
    await expect(page.getByRole("table", { name: "Breakdown" })).toContainText("after-sales");
    await expectAccessible(page);
    await goTo(page, "All gateways");
    await expect(page.getByRole("row", { name: GATEWAY })).toContainText("modern");
    await expectAccessible(page);
  });

  await test.step("a figure leads to the requests that it counts, and Back to the table as it was sorted", async () => {
    await page.goto(`${url}/gateways/${GATEWAY}/clients?method=initialize`);
    await button(page, "Requests").click();
    await button(page, "Requests").click();
    const fewest = page.getByRole("row").nth(1).getByRole("link", { name: /^\d+$/ });
    await expect(page.getByRole("columnheader", { name: "Requests" })).toHaveAttribute("aria-sort", "ascending");
    await expect(page).toHaveURL(/sort-clients=%2BRequests/);
    const count = Number(await fewest.textContent());
    await fewest.click();
    await expect(page.getByRole("table", { name: "Requests" }).getByRole("row")).toHaveCount(count + 1);
    await page.goBack();
    await expect(fewest).toHaveText(String(count));
  });

  await test.step("a refresh that fails says so, and keeps the figures", async () => {
    const warning = page.getByText("missing or out of date");
    await page.route("**/summary?*", (route) => route.abort());
    await button(page, "Refresh").click();
    await expect(warning).toBeVisible();
    await expect(page.getByRole("table", { name: "Clients" })).toBeVisible();
    await page.unrouteAll();
    await button(page, "Refresh").click();
    await expect(warning).toBeHidden();
  });

  await test.step("an invited viewer can read and not write; the set-up link is spent", async () => {
    await goTo(page, "Settings");
    await expectAccessible(page);
    await page.getByRole("button", { name: "Invite" }).click();
    await page.getByRole("button", { name: "Create link" }).click();
    const invitation = await page.getByRole("dialog").locator("pre").textContent();
    await page.keyboard.press("Escape");
    await page.getByRole("button", { name: "Sign out" }).click();
    await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
    await page.goto(`${url}/gateways/${GATEWAY}/errors`);
    await page.getByLabel("Email").fill("admin@example.com");
    await page.getByLabel("Password").fill("a long enough password");
    await button(page, "Sign in").click();
    await expect(page.getByRole("heading", { name: "Errors", exact: true })).toBeVisible();
    await createAccount(page, invitation, "Viewer");
    await expect(page.getByRole("heading", { name: "Overview" })).toBeVisible();
    await goTo(page, "Sources");
    await expect(page.getByText("Uploading logs takes the operator role")).toBeVisible();
    const again = {
      secret: setupLink.split("#")[1],
      name: "Again",
      email: "again@example.com",
      password: "a long enough password",
    };
    expect((await page.request.post(`${url}/api/v1/invitations/accept`, { data: again })).status()).toBe(403);
  });

  expect(erawatch.output).not.toContain(PRIVATE_TEXT);
});
