import { expect, test } from "vitest";
import { prisma } from "@/lib/base/prisma";
import { pool } from "@/lib/base/sql";
import { TESTER, uniqueName } from "@/lib/testing/kit";
import { audited } from "./chain";
import { checkChain } from "./read.sql";

const note = (action) => audited(TESTER, async (_, audit) => audit(action, "test", { text: "é\0" }));

test("concurrent writes form one chain", async () => {
  const before = await checkChain();
  await Promise.all(Array.from({ length: 20 }, () => note("test.note")));
  expect(await checkChain()).toMatchObject({ entries: before.entries + 20, brokenAt: null });
});

test("a write whose entry cannot be appended is undone", async () => {
  const id = uniqueName("gw");
  const write = audited(TESTER, async (tx, audit) => {
    await tx.gateway.create({ data: { id } });
    audit("no NUL fits a text column: \0", id);
  });
  await expect(write).rejects.toThrow();
  expect(await prisma().gateway.count({ where: { id } })).toBe(0);
});

test("the database refuses to change entries, and the chain shows it if its owner does", async () => {
  await note("test.note");
  await expect(pool().query("DELETE FROM audit_entry")).rejects.toThrow(/append-only/);
  const tamper = (actor) =>
    pool().query(`ALTER TABLE audit_entry DISABLE TRIGGER USER;
      UPDATE audit_entry SET actor_name = ${actor} WHERE sequence = 1; ALTER TABLE audit_entry ENABLE TRIGGER USER`);
  await tamper("actor_name || '!'");
  expect((await checkChain()).brokenAt).toBe(1);
  await tamper("rtrim(actor_name, '!')");
  expect((await checkChain()).brokenAt).toBeNull();
});
