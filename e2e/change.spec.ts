import { text } from "node:stream/consumers";
import { versionsIn } from "@/lib/gateways/aws/configuration";
import { startFleet } from "@/lib/simulator/fleet";
import { LEGACY_VERSIONS } from "@/lib/simulator/history";
import { REGION } from "@/lib/simulator/records";
import { startSimulator } from "@/lib/simulator/simulator";
import { button, createAccount, expect, expectAccessible, GATEWAY, goTo, test } from "./kit";

const heading = (page) => page.getByRole("heading", { level: 1 });

/** Opens a dialog, fills it in and sends it. */
async function act(page, opener, fields, submit = opener) {
  await button(page, opener).first().click();
  const dialog = page.getByRole("dialog");
  for (const [label, value] of Object.entries(fields))
    await (value === true
      ? dialog.getByLabel(label).check()
      : dialog.getByRole("textbox", { name: label }).fill(value));
  await button(dialog, submit).click();
  await expect(dialog).toBeHidden();
}

const eventually = (page, assertion) =>
  expect(async () => {
    await page.reload();
    await assertion();
  }).toPass({ timeout: 60_000 });
const soon = { timeout: 2000 };

test("two people add a version, are stopped from dropping one in use, override, and roll back", async ({
  page: admin,
  browser,
  install,
}) => {
  test.setTimeout(300_000);
  const aws = await startSimulator();
  const stopFleet = await startFleet(aws.addGateway(GATEWAY, LEGACY_VERSIONS, Date.now() - 60_000), 1500);
  const served = () => versionsIn(aws.state.gateways.get(GATEWAY));
  const { url, setupLink } = await install({
    ...aws.environment,
    ERAWATCH_POLL_SECONDS: "1",
    ERAWATCH_LATE_RECORD_SECONDS: "4",
  }).start();
  const approver = await (await browser.newContext()).newPage();
  const overview = `${url}/gateways/${GATEWAY}`;

  try {
    await test.step("the admin connects the gateway, polls its logs, allows writes and invites an approver", async () => {
      await createAccount(admin, setupLink, "Admin");
      await expect(admin.getByText("npm run demo")).toBeVisible();
      await button(admin, "Connect AWS").click();
      await admin.getByLabel("Region").fill(REGION);
      await button(admin, "Find gateways").click();
      await button(admin, "Connect").click();
      for (const kind of ["CloudTrail", "WAF logs"]) {
        await button(admin, "Add a source").click();
        await admin.getByLabel("Kind").selectOption({ label: kind });
        await admin.getByLabel("Days to read back").fill("1");
        await button(admin, "Start polling").click();
        await expect(
          admin.getByRole("table", { name: "Polled sources" }).getByRole("row", { name: kind }),
        ).toContainText("Up to date");
      }
      await expectAccessible(admin);

      await goTo(admin, "Gateway settings");
      await admin.getByLabel("Allow Erawatch to send").check();
      await button(admin, "Save").click();
      await expect(admin.getByText("Saved.")).toBeVisible();
      await expectAccessible(admin);
      await goTo(admin, "Settings");
      await button(admin, "Invite").click();
      await admin.getByRole("dialog").getByLabel("Role").selectOption("approver");
      await button(admin, "Create link").click();
      await createAccount(approver, await admin.getByRole("dialog").locator("pre").textContent(), "Approver");
    });

    await test.step("2026-07-28 is proposed, approved by the other person and applied, and adoption rises", async () => {
      await admin.goto(overview);
      await eventually(admin, () => expect(admin.getByText(/^0% of working calls/)).toBeVisible(soon));
      await goTo(admin, "Changes");
      await admin.getByRole("link", { name: "Propose a change" }).click();
      await admin.getByLabel("2026-07-28").check();
      await expect(admin.getByRole("list", { name: "Reasons" })).toContainText("No source vouches");
      await admin.getByLabel("Waive", { exact: true }).check();
      await admin.getByLabel("Why this is acceptable").fill("The gateway is new");
      await admin.getByRole("textbox", { name: "Reason" }).fill("Serve both eras");
      await admin.getByLabel("Minutes to watch").fill("0.1");
      await expectAccessible(admin);
      await button(admin, "Propose").click();
      await expect(admin.getByText("An approver other than you must review this.")).toBeVisible();
      await expect(button(admin, "Approve")).toHaveCount(0);
      await admin.getByText("The request that will be sent").click();
      await expect(admin.getByText('"policyEngineConfiguration"')).toBeVisible();
      await expectAccessible(admin);

      await approver.goto(admin.url());
      await act(approver, "Approve", { Comment: "Adding only" });
      await act(admin, "Apply", {}, "Apply now");
      await expect(heading(admin)).toContainText("Applied, healthy", { timeout: 60_000 });
      expect(served()).toContain("2026-07-28");
      await admin.goto(overview);
      await eventually(admin, () => expect(admin.getByText(/^[1-9][\d.]*% of working calls/)).toBeVisible(soon));
      await expect(admin.getByRole("figure", { name: "Adoption" })).toContainText(/\+2026-07-28|Several changes/);
    });

    await test.step("the retirement plan says who must move, and takes a declared client", async () => {
      await goTo(admin, "Retirement");
      await expect(admin.getByRole("table", { name: "Who still uses it" })).toContainText("A proxy drops Mcp-Method");
      const [download] = await Promise.all([
        admin.waitForEvent("download"),
        admin.getByRole("button", { name: /^Everyone/ }).click(),
      ]);
      expect(await text(await download.createReadStream())).toContain(`returns-assistant,,${GATEWAY},2025-11-25`);
      await button(admin, "Import CSV").click();
      await admin.getByLabel("CSV file").setInputFiles({
        name: "clients.csv",
        mimeType: "text/csv",
        buffer: Buffer.from("Name;How often\nyear-end;yearly\n"),
      });
      await button(admin, "Declare").click();
      await expect(admin.getByRole("table", { name: "Declared clients" })).toContainText("year-end");
      await expectAccessible(admin);
    });

    await test.step("dropping a version in use cannot be approved, but an admin can override", async () => {
      await admin.getByRole("link", { name: "Propose removing it" }).click();
      await expect(admin.getByRole("list", { name: "Reasons" })).toContainText("returns-assistant used 2025-11-25");
      await admin.getByRole("textbox", { name: "Reason" }).fill("Retire 2025-11-25");
      await admin.getByLabel("Roll back by itself").uncheck();
      await button(admin, "Propose").click();
      await expect(heading(admin)).toContainText("Awaiting review");
      await approver.goto(admin.url());
      await button(approver, "Approve").click();
      await expect(approver.getByText("no waiver, so this cannot be approved")).toBeVisible();
      await expect(button(approver.getByRole("dialog"), "Approve")).toBeDisabled();

      await act(admin, "Override", { "Why you override": "A drill", "I understand": true });
      await act(admin, "Apply", {}, "Apply now");
      await expect(heading(admin)).toContainText("watch failed", { timeout: 60_000 });
      await expect(admin.getByRole("region", { name: "Watch" })).toContainText("returns-assistant");
      await expect(admin.getByRole("region", { name: "Timeline" })).toContainText("Admin overrode the review");
      expect(served()).not.toContain("2025-11-25");
      await expectAccessible(admin);
    });

    await test.step("the client is blocked; one person rolls back, and it recovers", async () => {
      await approver.goto(overview);
      await expect(
        approver
          .getByRole("region", { name: "Needs attention" })
          .getByRole("row", { name: /returns-assistant Blocked/ }),
      ).toBeVisible();
      await expect(approver.getByText("Its watch failed")).toBeVisible();
      await act(admin, "Roll back", { Reason: "The drill is over" }, "Roll back now");
      await expect(heading(admin)).toContainText(/Change 3.*Applied, watching/);
      expect(served()).toContain("2025-11-25");

      await approver
        .getByRole("region", { name: "Needs attention" })
        .getByRole("link", { name: "returns-assistant" })
        .click();
      const latest = approver.getByRole("table", { name: "Connections" }).getByRole("row").nth(1);
      await expect(latest).toBeVisible();
      await eventually(approver, () => expect(latest).toContainText("initialize 2025-11-25 → 2 calls", soon));
      await goTo(admin, "Changes");
      await expect(admin.getByRole("table", { name: "History" }).getByRole("row")).toHaveCount(5);
      await expectAccessible(admin);
    });

    await test.step("every reason can be waived at once", async () => {
      await admin.getByRole("link", { name: "Propose a change" }).click();
      await admin.getByRole("checkbox", { name: "2025-11-25" }).uncheck();
      await admin.getByLabel(/^Waive all/).check();
      await admin.getByLabel("Why this is acceptable").fill("They have been told");
      await admin.getByRole("textbox", { name: "Reason" }).fill("Retire it after all");
      await button(admin, "Propose").click();
      const reasons = admin.getByRole("list", { name: "Reasons" }).getByRole("listitem");
      for (const name of ["returns-assistant", "year-end"])
        await expect(reasons.filter({ hasText: name })).toContainText("They have been told");
    });
  } finally {
    stopFleet();
    aws.stop();
  }
});
