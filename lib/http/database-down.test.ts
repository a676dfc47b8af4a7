import getPort from "get-port";
import { expect, test, vi } from "vitest";
import { log } from "@/lib/base/log";

const handlers = Object.values(import.meta.glob(["/app/**/route.ts", "!/app/api/auth/**"], { eager: true })).flatMap(
  Object.values,
);

test("with the database down, every route that needs a token answers 503 and says when to try again", async () => {
  vi.stubEnv("DATABASE_URL", `postgresql://nobody@127.0.0.1:${await getPort({ host: "127.0.0.1" })}/postgres`);
  log.level = "silent";
  const guarded = handlers.filter(({ contract }) => contract.permission !== "public");
  expect(guarded.length).toBeGreaterThan(40);
  for (const handle of guarded) {
    const { method, path } = handle.contract;
    const request = new Request("http://localhost/", { method, headers: { authorization: "Bearer token" } });
    const { status, headers } = await handle(request, { params: Promise.resolve({}) });
    expect([status, headers.get("retry-after")], path).toEqual([503, "5"]);
  }
});
