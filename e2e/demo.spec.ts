import { expect, expectAccessible, test } from "./kit";

const [HALFWAY, LEGACY_ONLY] = ["storefront-k3v9x2m7qa", "backoffice-p8d4w6n1zc"];

test("the demo opens signed in, one person plays both parts, and the commands drive it", async ({ page, install }) => {
  const erawatch = install();
  const { url, link, folder } = await erawatch.start(["demo"]);
  const run = (...words) => erawatch.run(words, "", { ERAWATCH_DATA_DIR: folder });

  await page.goto(link);
  await expect(page.getByText("Demo data.")).toBeVisible();
  await expect(page.getByRole("row", { name: HALFWAY })).toContainText("% modern");
  await expectAccessible(page);

  const statusOf = async (...words) => (await run("check", HALFWAY, ...words)).status;
  expect(await statusOf("--remove", "2025-06-18")).toBe(0);
  expect(await statusOf("--remove", "2025-11-25")).toBe(1);
  expect(await statusOf("--remove", "2025-06-18", "--from", "2024-01-01")).toBe(2);
  expect([await statusOf("--remove", "2025-06-19"), await statusOf("--no-such-option")]).toEqual([3, 3]);

  const { id } = JSON.parse(
    (await run("propose", LEGACY_ONLY, "--add", "2026-07-28", "--reason", "Serve both eras", "--json")).stdout,
  );
  expect(await run("approve", String(id), "--comment", "Mine", "--yes")).toMatchObject({
    status: 3,
    stderr: expect.stringContaining("neither wrote nor edited"),
  });
  await page.goto(`${url}/gateways/${LEGACY_ONLY}/changes/${id}`);
  await page.getByRole("button", { name: "Switch to Demo approver" }).click();
  await expect(page.getByRole("button", { name: "Switch to Demo admin" })).toBeVisible();
  await page.getByRole("button", { name: "Approve", exact: true }).click();
  await page.getByLabel("Comment").fill("Adding only");
  await page.getByRole("dialog").getByRole("button", { name: "Approve" }).click();
  await expect(page.getByRole("dialog")).toBeHidden();

  expect(await run("apply", String(id))).toMatchObject({ status: 0, stdout: expect.stringContaining("is watching") });
  await expect
    .poll(async () => JSON.parse((await run("report", LEGACY_ONLY, "--json")).stdout).workingCalls["2026-07-28"] ?? 0, {
      timeout: 40_000,
    })
    .toBeGreaterThan(0);
  expect(await run("rollback", LEGACY_ONLY, "--reason", "Enough")).toMatchObject({
    status: 3,
    stdout: expect.stringContaining("UNSAFE"),
    stderr: expect.stringContaining("--yes"),
  });
  expect((await run("rollback", LEGACY_ONLY, "--reason", "Enough", "--yes")).status).toBe(0);
  const { revisions } = JSON.parse((await run("versions", LEGACY_ONLY, "--json")).stdout);
  expect(revisions.map(({ supportedVersions }) => supportedVersions.length)).toEqual([3, 4, 3]);
});
