import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { createServer } from "node:https";
import { Webhook } from "standardwebhooks";
import which from "which";
import { MINUTE } from "@/lib/base/time";
import { Script } from "@/lib/simulator/script";
import { startIdentityProvider } from "@/lib/testing/identity-provider";
import { startReceiver } from "@/lib/testing/receiver";
import { button, createAccount, expect, expectAccessible, GATEWAY, goTo, logOf, test } from "./kit";

test.use({ ignoreHTTPSErrors: true });

/** The first page moves on by itself, which would undo an earlier click. */
async function openSettings(page) {
  await expect(page.getByRole("heading", { name: "Welcome to Erawatch" })).toBeVisible();
  await goTo(page, "Settings");
}

/** Ends TLS and rewrites Host, as the least helpful proxy does. */
async function startTlsProxy(target) {
  const flags = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout - -out -".split(" ");
  const pem = execFileSync("openssl", flags, { stdio: "pipe" });
  const proxy = createServer({ key: pem, cert: pem }, (incoming, outgoing) => {
    const { host: _, ...headers } = incoming.headers;
    const onward = request(target() + incoming.url, { method: incoming.method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  return `https://localhost:${proxy.address().port}`;
}

test("behind a TLS proxy: single sign-on, the content security policy, and the way back in", async ({
  install,
  page,
  context,
}) => {
  test.skip(!which.sync("openssl", { nothrow: true }), "openssl makes the proxy's certificate");
  const url = await startTlsProxy(() => erawatch.url);
  const idp = await startIdentityProvider(url);
  const erawatch = install({ ...idp.settings, ERAWATCH_URL: url });
  await erawatch.start();
  const violations = [];
  await page.exposeFunction("report", (violation) => violations.push(violation));
  await page.addInitScript(() => addEventListener("securitypolicyviolation", ({ blockedURI }) => report(blockedURI)));

  idp.person = { sub: "1", name: "Grace", email: "grace@example.com", groups: ["sales"] };
  expect((await page.goto(url)).headers()).toHaveProperty("strict-transport-security");
  await button(page, "Continue with single sign-on").click();
  await page.waitForURL(/failure=/);
  await expect(page.getByText("None of your groups has a role")).toBeVisible();
  idp.person.groups = ["platform"];
  await button(page, "Continue with single sign-on").click();
  await openSettings(page);
  await expect(page.getByRole("row", { name: /Grace.*admin by their groups/i })).toBeVisible();
  expect(await context.cookies(url)).toContainEqual(
    expect.objectContaining({ name: expect.stringContaining("session_token"), secure: true, httpOnly: true }),
  );
  await button(page, "Sign out").click();
  await page.waitForURL(/sign-in/);

  idp.stop();
  await button(page, "Continue with single sign-on").click();
  await expect(page.getByText("The identity provider cannot be reached")).toBeVisible();
  const linkFrom = async (...words) => JSON.parse((await erawatch.run([...words, "--json"])).stdout).link;
  await createAccount(page, await linkFrom("invite", "--role", "admin"), "Ada");
  await page.goto(await linkFrom("reset-password", "ada@example.com"));
  await page.getByLabel("Email").fill("ada@example.com");
  await page.getByLabel("Password").fill("another long password");
  await button(page, "Set password").click();
  await openSettings(page);
  const grace = page.getByRole("row", { name: /Grace/ });
  await button(grace, "Disable").click();
  await button(page, "Disable user").click();
  await expect(grace).toContainText("Disabled");

  expect(violations).toEqual([]);
  await page.evaluate(() => document.body.insertAdjacentHTML("beforeend", '<img src="/none" onerror="report(`ran`)">'));
  await expect.poll(() => violations).toEqual(["inline"]);
});

test("a downgrade sent with an ingest token reaches a webhook, and is acknowledged and silenced", async ({
  install,
  page,
}) => {
  const receiver = await startReceiver();
  const erawatch = install({ ERAWATCH_POLL_SECONDS: "1" });
  await createAccount(page, (await erawatch.start()).setupLink, "Ada");
  await openSettings(page);
  const dialog = page.getByRole("dialog");
  async function secretShown(pattern) {
    await expect(dialog).toContainText(pattern);
    const [secret] = pattern.exec(await dialog.locator("pre").textContent());
    await button(dialog, "Close").click();
    return secret;
  }

  await button(page, "New channel").click();
  await dialog.getByRole("radio", { name: "Webhook" }).check();
  await dialog.getByLabel("Name").fill("On-call");
  await dialog.getByLabel("Address").fill(receiver.url);
  await button(dialog, "Add channel").click();
  const webhook = new Webhook(await secretShown(/whsec_\S+/));
  await button(page, "Send a test").click();
  await expect(page.getByRole("table", { name: "Deliveries" })).toContainText("Delivered");

  await button(page, "New token").click();
  await dialog.getByLabel("Name").fill("Sender");
  await dialog.getByLabel("Scope").selectOption("ingest");
  await button(dialog, "Create token").click();
  const sender = { ERAWATCH_TOKEN: await secretShown(/erw_\S+/) };
  await expectAccessible(page);

  const { lines } = new Script({ name: "checkout", build: "1" }).discover().initialize("2025-11-25").call("2025-11-25");
  const calls = lines.map((line, i) => ({
    ...line,
    gateway: GATEWAY,
    time: Date.now() - MINUTE + i * 1100,
    latency: 30,
    requestId: crypto.randomUUID(),
    identity: { caller: "checkout", tokenId: "t" },
  }));
  expect((await erawatch.run(["ingest"], logOf(calls, "cloudtrail"), sender)).status).toBe(0);
  expect((await erawatch.run(["report"], "", sender)).stderr).toContain("can only send records");
  await expect.poll(() => receiver.received.length).toBe(2);
  receiver.stop();
  const [alert] = webhook.verify(receiver.received[1].text, receiver.received[1].headers).data.alerts;
  await page.goto(alert.url);
  await goTo(page, "Alerts");

  const row = page.getByRole("table", { name: "Open alerts" }).getByRole("row", { name: /checkout is downgrading/ });
  await button(row, "Acknowledge").click();
  await expect(row).toContainText("Acknowledged by Ada");
  await button(row, "Silence").click();
  await button(dialog, "Silence").click();
  await expect(row).toContainText("Silence ends");
  await expectAccessible(page);

  await button(page, "Edit rules").click();
  await dialog.getByLabel("Connections").fill("2");
  await button(dialog, "Save rules").click();
  await expect(page.getByRole("table", { name: "Resolved alerts" })).toContainText("checkout is downgrading");
});
