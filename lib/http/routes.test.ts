import { beforeAll, expect, test } from "vitest";
import { join } from "@/lib/access/invitations";
import { handleSessionRequest } from "@/lib/access/sessions";
import { tokensOf, withdrawToken } from "@/lib/access/tokens";
import { may, ROLES } from "@/lib/base/contract";
import { newGateway, withWorker } from "@/lib/testing/kit";
import { newUser, PASSWORD } from "@/lib/testing/people";
import { openApiDocument } from "./openapi";

withWorker();

const ORIGIN = "http://localhost:3000";
const routes = Object.entries(import.meta.glob(["/app/**/route.ts", "!/app/api/auth/**"], { eager: true })).flatMap(
  ([file, handlers]) =>
    Object.entries(handlers).map(([method, handle]) => ({
      method,
      handle,
      path: file.slice("/app".length, -"/route.ts".length).replaceAll("[", "{").replaceAll("]", "}"),
    })),
);
const users = {};

function call(method, path, { headers = {}, params = {}, query = "", body = undefined } = {}) {
  const { handle } = routes.find((route) => route.method === method && route.path === path);
  const request = new Request(`${ORIGIN}${path}?${query}`, {
    method,
    headers: { host: "localhost:3000", ...headers },
    body,
  });
  return handle(request, { params: Promise.resolve(params) });
}
const as = (role) => ({ authorization: `Bearer ${users[role].token}` });

beforeAll(async () => {
  for (const role of ROLES) users[role] = await newUser(role);
});

test("every route is declared by a contract, at that contract's address, and is in the OpenAPI document", () => {
  const { paths } = openApiDocument();
  for (const { method, path, handle } of routes) {
    expect(handle.contract).toMatchObject({ method, path });
    const { content } = paths[path][method.toLowerCase()].responses[200];
    const { response } = handle.contract;
    expect(content).toMatchObject(
      typeof response === "string" ? { [response]: {} } : { "application/json": { schema: { type: "object" } } },
    );
  }
  const ids = Object.values(paths).flatMap((methods) => Object.values(methods).map(({ operationId }) => operationId));
  expect(new Set(ids).size).toBe(routes.length);
});

test("every route refuses those without its permission, and nobody else", async () => {
  const guarded = routes.filter(({ handle }) => handle.contract.permission !== "public");
  for (const { method, path, handle } of guarded) {
    for (const headers of [{}, { authorization: "Bearer wrong" }, { cookie: "a=b" }])
      expect((await call(method, path, { headers })).status, path).toBe(401);
    for (const role of ROLES) {
      const { status } = await call(method, path, { headers: as(role) });
      expect(status === 403, `${role} ${method} ${path}`).toBe(!may(role, handle.contract.permission));
      expect(status).toBeLessThan(500);
    }
  }
  expect(routes.filter((route) => !guarded.includes(route)).map(({ path }) => path)).toEqual([
    "/api/health",
    "/api/v1/client-tests/mcp/{secret}",
    "/api/v1/invitations/accept",
  ]);
});

test("every read of a gateway answers as its contract says", async () => {
  const gateway = await newGateway();
  await gateway.upload(
    '{"time":"2027-01-01T00:00:00Z","caller":"c","request":{"method":"POST","body":"{\\"method\\":\\"ping\\"}"}}',
  );
  const params = { gatewayId: gateway.id, clientId: 1, traceId: "t" };
  const elsewhere = ["/api/v1/aws/gateways", "/api/v1/gateways/{gatewayId}/deliveries", "/api/v1/retirement"];
  const reads = routes.filter(
    ({ method, path, handle }) =>
      method === "GET" &&
      typeof handle.contract.response !== "string" &&
      !elsewhere.includes(path) &&
      [...path.matchAll(/{(\w+)}/g)].every(([, name]) => name in params),
  );
  for (const { path, handle } of reads) {
    const response = await call("GET", path, {
      headers: as("admin"),
      params,
      query: "by=client&from=2026-12-31&to=2027-01-02&version=2025-11-25",
    });
    expect(handle.contract.response.safeParse(await response.json()).error, path).toBeUndefined();
  }
});

test("bad input gets a message that names the field", async () => {
  const register = (body) =>
    call("POST", "/api/v1/gateways", { headers: as("operator"), body }).then((response) => response.json());
  expect(await register("{")).toMatchObject({ error: { code: "invalid", message: "The body is not valid JSON." } });
  expect((await register('{"id":"g","history":[{"since":"yesterday","supportedVersions":[]}]}')).error.message).toMatch(
    /history.0.since: must be ISO 8601.*supportedVersions: must name a version/,
  );
});

test("a session works, but writes only from Erawatch's own pages; nobody can sign up", async () => {
  const post = (endpoint, body) =>
    handleSessionRequest(
      new Request(`${ORIGIN}/api/auth/${endpoint}`, {
        method: "POST",
        headers: { "content-type": "application/json", origin: ORIGIN, host: "localhost:3000" },
        body: JSON.stringify(body),
      }),
    );
  expect((await post("sign-up/email", { name: "x", email: "x@example.com", password: PASSWORD })).status).toBe(404);
  expect((await post("sign-in/email", { email: users.viewer.email, password: "not the password" })).status).toBe(401);

  const cookie = (await post("sign-in/email", { email: users.viewer.email, password: PASSWORD })).headers
    .getSetCookie()[0]
    .split(";")[0];
  const makeToken = async (origin) =>
    (await call("POST", "/api/v1/tokens", { headers: { cookie, origin }, body: '{"name":"t"}' })).status;
  expect([await makeToken(ORIGIN), await makeToken("http://localhost:4000"), await makeToken("null")]).toEqual([
    200, 403, 403,
  ]);
});

test("a link works once, and a revoked token not at all", async () => {
  const user = await newUser("viewer");
  await expect(
    join({ secret: user.secret, name: "Again", email: "again@example.com", password: PASSWORD }),
  ).rejects.toThrow(/has been used/);
  await withdrawToken(user, (await tokensOf(user)).tokens[0].id);
  expect((await call("GET", "/api/v1/gateways", { headers: { authorization: `Bearer ${user.token}` } })).status).toBe(
    401,
  );
});
