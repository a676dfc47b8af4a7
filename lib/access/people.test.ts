import { expect, test } from "vitest";
import { prisma } from "@/lib/base/prisma";
import { TESTER } from "@/lib/testing/kit";
import { newUser, PASSWORD } from "@/lib/testing/people";
import { Visitor } from "@/lib/testing/visitor";
import { authenticate } from "./authenticate";
import { invite, join, offerNewPassword, openInvitations, withdrawInvitation } from "./invitations";
import { changeUser } from "./users";

const secretOf = ({ path }) => path.split("#")[1];
const accept = (link) => join({ secret: secretOf(link), name: "New", email: "new@example.com", password: PASSWORD });

test("signing in and out are audited, and need Erawatch's own origin", async () => {
  const [user, visitor] = [await newUser("viewer"), new Visitor()];
  const credentials = { email: user.email, password: PASSWORD };
  expect((await visitor.post("sign-in/email", credentials, { origin: "http://localhost:4000" })).status).toBe(403);
  await visitor.signIn(user);
  const copy = Object.assign(new Visitor(), { cookies: new Map(visitor.cookies) });
  await visitor.post("sign-out");
  expect(await copy.principal()).toBeUndefined();
  const entries = await prisma().auditEntry.findMany({
    where: { subject: `user:${user.id}` },
    orderBy: { sequence: "asc" },
  });
  expect(entries.map(({ action }) => action)).toEqual(["user.create", "user.signIn", "user.signOut"]);
});

test("ten wrong passwords, even at once, stop that sender for a while but not the account's owner", async () => {
  const [user, guesser] = [await newUser("viewer"), new Visitor()];
  expect(await guesser.signIn(user)).toBe(200);
  const statuses = await Promise.all(Array.from({ length: 12 }, () => guesser.signIn(user, "not the password")));
  expect(statuses.sort()).toEqual([...Array(10).fill(401), 429, 429]);
  expect(await guesser.signIn({ email: user.email.toUpperCase() })).toBe(429);
  expect(await new Visitor().signIn(user)).toBe(200);

  await prisma().signInAttempts.updateMany({ data: { resetsAt: new Date(0) } });
  expect(await guesser.signIn(user)).toBe(200);
});

test("disabling a user ends their session, tokens and invitations, and enabling brings back only the password", async () => {
  const [, user, visitor] = [await newUser("admin"), await newUser("admin"), new Visitor()];
  await visitor.signIn(user);
  const invitation = await invite(user, "admin");
  await changeUser(TESTER, user.id, { disabled: true });
  expect([await visitor.principal(), await visitor.signIn(user)]).toEqual([undefined, 403]);
  await expect(accept(invitation)).rejects.toThrow(/used or has expired/);

  await changeUser(TESTER, user.id, { disabled: false });
  expect(await visitor.signIn(user)).toBe(200);
  expect(await authenticate(new Headers({ authorization: `Bearer ${user.token}` }))).toBeUndefined();
});

test("the only admin can be neither disabled nor demoted", async () => {
  await prisma().user.updateMany({ where: { role: "admin" }, data: { disabled: true } });
  const { id } = await newUser("admin");
  for (const change of [{ disabled: true }, { role: "viewer" }]) {
    await expect(changeUser(TESTER, id, change)).rejects.toThrow(/only admin/);
  }
});

test("a link sets a new password once, and ends the sessions of the old one", async () => {
  const [user, visitor] = [await newUser("viewer"), new Visitor()];
  await visitor.signIn(user);
  const reset = {
    secret: secretOf(await offerNewPassword(TESTER, user.id)),
    email: user.email,
    password: "another long password",
  };
  await expect(join({ ...reset, email: "other@example.com" })).rejects.toThrow(/another email address/);
  await join(reset);
  await expect(join(reset)).rejects.toThrow(/has been used/);
  expect(await visitor.principal()).toBeUndefined();
  expect([await visitor.signIn(user), await visitor.signIn(user, reset.password)]).toEqual([401, 200]);
});

test("an invitation can be withdrawn", async () => {
  const link = await invite(TESTER, "operator");
  await withdrawInvitation(TESTER, (await openInvitations()).invitations[0].id);
  await expect(accept(link)).rejects.toThrow(/used or has expired/);
});
