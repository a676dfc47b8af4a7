import AxeBuilder from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";
import { DAY, floorTo } from "@/lib/base/time";
import { history } from "@/lib/simulator/history";
import { RECORDS } from "@/lib/simulator/records";
import { Installation } from "@/scripts/installation";

export { expect };

/** `install` makes installations that are removed after the test. A page's script errors fail it. */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  install: async ({}, provide) => {
    await using made = new AsyncDisposableStack();
    await provide((settings) => made.use(new Installation(settings)));
  },
  page: async ({ page }, provide) => {
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    await provide(page);
    expect(errors).toEqual([]);
  },
});

export const GATEWAY = "storefront-k3v9x2m7qa";

export function madeUpCalls(requests) {
  const to = floorTo(Date.now(), DAY) - DAY;
  return [...history({ gateway: GATEWAY, from: to - 14 * DAY, to, requests, modernSince: to - 9 * DAY })];
}

export const logOf = (calls, source) =>
  calls
    .flatMap(RECORDS[source])
    .map((record) => `${JSON.stringify(record)}\n`)
    .join("");

export async function expectAccessible(page) {
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  await expect(page).toHaveTitle(/Erawatch/);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator("html")).toHaveClass(new RegExp(colorScheme));
    const { violations } = await new AxeBuilder({ page }).analyze();
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual([]);
  }
}

export async function createAccount(page, link, name) {
  await page.goto(link);
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Email").fill(`${name.toLowerCase()}@example.com`);
  await page.getByLabel("Password").fill("a long enough password");
  await page.getByRole("button", { name: "Create account" }).click();
  await expect(page.getByRole("button", { name: "Sign out" })).toBeVisible();
}

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });

export const goTo = (page, name) => page.getByRole("navigation").getByRole("link", { name, exact: true }).click();
