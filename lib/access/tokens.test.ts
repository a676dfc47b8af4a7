import { expect, test } from "vitest";
import { prisma } from "@/lib/base/prisma";
import { DAY } from "@/lib/base/time";
import { CONTRACTS } from "@/lib/http/openapi";
import { newGateway, TESTER } from "@/lib/testing/kit";
import { newUser } from "@/lib/testing/people";
import { authenticate } from "./authenticate";
import { authorise } from "./authorise";
import { createToken } from "./schemas";
import { issueToken, tokensOf, withdrawToken } from "./tokens";

const bearer = (secret) => new Headers({ authorization: `Bearer ${secret}` });
const issue = (actor, wanted = {}) => issueToken(actor, createToken.body.parse({ name: "test", ...wanted }));

test.each(["read", "ingest"])("an admin's %s token opens the routes of that permission and no other", async (scope) => {
  const headers = bearer((await issue(await newUser("admin"), { scope })).secret);
  for (const { declared } of CONTRACTS.filter(({ declared }) => declared.permission !== "public")) {
    const outcome = await authorise(declared, { method: declared.method, headers }).then(
      () => "allowed",
      ({ code }) => code,
    );
    expect(outcome, declared.path).toBe(declared.permission === scope ? "allowed" : "forbidden");
  }
});

test("a token cannot widen or outlive itself", async () => {
  const admin = await newUser("admin");
  const reader = await issue(admin, { scope: "read" });
  const reading = await authenticate(bearer(reader.secret));
  await expect(issue(reading)).rejects.toThrow(/cannot make or revoke/);
  await expect(withdrawToken(reading, reader.id)).rejects.toThrow(/cannot make or revoke/);

  const child = await issue(await authenticate(bearer(admin.token)), { days: 730 });
  expect(Date.parse(child.expiresAt)).toBeLessThanOrEqual(Date.now() + DAY);
  await expect(issue(await newUser("viewer"), { scope: "ingest" })).rejects.toThrow(/operator role/);
});

test("only a token's hash is stored; its use is noted, and it stops when it expires", async () => {
  const { id, secret } = await issue(await newUser("viewer"));
  expect(await authenticate(bearer(secret))).toMatchObject({ role: "viewer" });
  const stored = await prisma().apiToken.update({ where: { id }, data: { expiresAt: new Date(Date.now() - DAY) } });
  expect(stored.lastUsedAt).not.toBeNull();
  expect(JSON.stringify([stored, await prisma().auditEntry.findMany()])).not.toContain(secret.slice(4));
  expect(await authenticate(bearer(secret))).toBeUndefined();
});

test("unattended set-up makes an ingest token for one gateway, but none that acts as a person", async () => {
  const bootstrap = { ...TESTER, role: "admin", scope: "full" };
  const { id: gatewayId } = await newGateway();
  const { secret } = await issue(bootstrap, { name: "Firehose", scope: "ingest", gatewayId });
  expect(await authenticate(bearer(secret))).toMatchObject({ name: "Firehose", scope: "ingest", gatewayId });
  await expect(issue(bootstrap)).rejects.toThrow(/acts as a person/);
  await expect(issue(bootstrap, { scope: "ingest", gatewayId: "typo" })).rejects.toThrow(/no gateway typo/);
  expect(() => issue(bootstrap, { scope: "read", gatewayId })).toThrow(/only an ingest token/);
});

test("people manage their own tokens, and admins everyone's", async () => {
  const [owner, other, admin] = [await newUser("viewer"), await newUser("approver"), await newUser("admin")];
  const { tokens } = await tokensOf(owner);
  expect(tokens).toMatchObject([{ owner: owner.name }]);
  await expect(withdrawToken(other, tokens[0].id)).rejects.toThrow(/no such token/);
  await withdrawToken(admin, tokens[0].id);
  expect(await authenticate(bearer(owner.token))).toBeUndefined();
});
