import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { prisma } from "@/lib/base/prisma";
import { publicUrl } from "@/lib/base/settings";
import { DAY } from "@/lib/base/time";
import { startIdentityProvider } from "@/lib/testing/identity-provider";
import { TESTER, uniqueName } from "@/lib/testing/kit";
import { newUser } from "@/lib/testing/people";
import { Visitor } from "@/lib/testing/visitor";
import { authenticate } from "../authenticate";
import { invite, offerNewPassword } from "../invitations";
import { issueToken, tokensOf } from "../tokens";
import { changeUser, findUser } from "../users";

let idp;
let otherIdp;
const use = ({ settings }) => Object.entries(settings).map(([name, value]) => vi.stubEnv(name, value));

beforeAll(async () => {
  [idp, otherIdp] = [await startIdentityProvider(publicUrl()), await startIdentityProvider(publicUrl())];
  use(idp);
});
afterAll(() => {
  for (const each of [idp, otherIdp]) each.stop();
  vi.unstubAllEnvs();
});

const person = (groups) => ({ sub: uniqueName("sub"), name: "Sam", email: `${uniqueName("sam")}@example.com`, groups });

/** The address that the provider sends the visitor back to. */
async function answerFor(visitor, who, link = false) {
  idp.person = who;
  otherIdp.person = who;
  let { url } = await (await visitor.post("sso/start", { link })).json();
  while (!url.startsWith(publicUrl())) url = new URL((await visitor.request(url)).headers.get("location"), url).href;
  return url;
}

async function arrive(visitor, answer) {
  const landing = new URL((await visitor.request(answer)).headers.get("location"));
  return landing.searchParams.get("failure") ?? visitor.principal();
}

const signOn = async (who, visitor = new Visitor(), link = false) =>
  arrive(visitor, await answerFor(visitor, who, link));

test("groups give the highest role that they map to, anew at each sign-in, for less than a day", async () => {
  const sam = person(["staff", "architects", "other"]);
  const { id, role } = await signOn(sam);
  expect(role).toBe("approver");
  expect(await signOn({ ...sam, groups: "staff" })).toMatchObject({ id, role: "viewer" });
  expect(+(await prisma().session.findFirst({ where: { userId: id } })).expiresAt).toBeLessThan(Date.now() + DAY);
  await expect(changeUser(TESTER, id, { role: "admin" })).rejects.toThrow(/groups/);
  await expect(offerNewPassword(TESTER, id)).rejects.toThrow(/no password here/);
  const entries = await prisma().auditEntry.findMany({
    where: { subject: `user:${id}` },
    orderBy: { sequence: "asc" },
  });
  expect(entries.map(({ action }) => action)).toEqual(["user.create", "user.signIn", "user.setRole", "user.signIn"]);
});

test("without a mapped group nobody gets in, and whoever has lost theirs loses sessions and tokens", async () => {
  expect(await signOn(person(undefined))).toBe("noGroup");
  const [sam, earlier] = [person(["staff"]), new Visitor()];
  const principal = await signOn(sam, earlier);
  await issueToken(principal, { name: "t", scope: "full", days: 1 });
  expect(await signOn({ ...sam, groups: ["Staff-alumni"] })).toBe("noGroup");
  expect(await earlier.principal()).toBeUndefined();
  expect(await prisma().apiToken.count({ where: { userId: principal.id } })).toBe(0);
});

test("whoever is demoted at the provider loses the invitations that they made", async () => {
  const sam = person(["platform"]);
  const admin = await signOn(sam);
  await invite(admin, "admin");
  await signOn({ ...sam, groups: ["staff"] });
  expect(await prisma().invitation.count({ where: { madeById: admin.id } })).toBe(0);
});

test("tokens pause while the provider has not confirmed their owner, but for those that only send records", async () => {
  const sam = person(["platform"]);
  const principal = await signOn(sam);
  const scopes = ["full", "read", "ingest"];
  const tokens = await Promise.all(scopes.map((scope) => issueToken(principal, { name: scope, scope, days: 90 })));
  const use = ({ secret }) =>
    authenticate(new Headers({ authorization: `Bearer ${secret}` })).then((holder) => holder?.scope);
  const signedInAgo = (time) =>
    prisma().account.updateMany({ where: { userId: principal.id }, data: { updatedAt: new Date(Date.now() - time) } });

  await signedInAgo(13 * DAY);
  expect(await Promise.all(tokens.map(use))).toEqual(scopes);
  await signedInAgo(15 * DAY);
  expect(await Promise.all(tokens.map(use))).toEqual([undefined, undefined, "ingest"]);
  const listed = (await tokensOf(principal)).tokens.filter(({ id }) => tokens.some((token) => token.id === id));
  expect(listed.filter(({ pausesAt }) => Date.parse(pausesAt) < Date.now())).toHaveLength(2);
  await signOn(sam);
  expect(await Promise.all(tokens.map(use))).toEqual(scopes);
});

test("a person is issuer and subject, and an email address opens no account", async () => {
  const [sam, local] = [person(["staff"]), await newUser("admin")];
  const { id } = await signOn(sam);
  expect(await signOn({ ...person(["staff"]), email: sam.email })).toBe("emailTaken");
  expect(await signOn({ ...person(["staff"]), email: local.email.toUpperCase() })).toBe("emailTaken");
  expect(await signOn({ ...sam, email: local.email })).toMatchObject({ id, role: "viewer" });

  use(otherIdp);
  const elsewhere = await signOn({ ...person(["staff"]), sub: sam.sub }).finally(() => use(idp));
  expect((await findUser(elsewhere.id)).issuer).toBe(otherIdp.issuer);
  expect(elsewhere.id).not.toBe(id);

  await changeUser(TESTER, id, { disabled: true });
  expect(await signOn(sam)).toBe("disabled");
});

test("an answer counts once, unaltered, and only in the browser that asked", async () => {
  const [asker, other] = [new Visitor(), new Visitor()];
  const answer = await answerFor(asker, person(["staff"]));
  expect(await arrive(other, answer)).toBe("expired");
  await other.post("sso/start");
  expect(await arrive(other, answer)).toBe("refused");

  const copy = Object.assign(new Visitor(), { cookies: new Map(asker.cookies) });
  expect(await arrive(asker, answer)).toMatchObject({ role: "viewer" });
  expect(await arrive(copy, answer)).toBe("refused");
});

test("a signed-in user switches to single sign-on, stays the same person and loses the password", async () => {
  const [user, visitor] = [await newUser("viewer"), new Visitor()];
  expect((await visitor.post("sso/start", { link: true })).status).toBe(401);
  await visitor.signIn(user);
  const identity = { ...person(["platform"]), email: user.email };
  expect(await signOn(identity, visitor, true)).toMatchObject({ id: user.id, role: "admin" });
  expect(await new Visitor().signIn(user)).toBe(401);

  const second = new Visitor();
  await second.signIn(await newUser("viewer"));
  expect(await signOn(identity, second, true)).toBe("linkedElsewhere");
});
