// Installs Erawatch outside the checkout and uses it there: from `npm pack`, or with --git from the latest commit.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const checkout = new URL("..", import.meta.url);
const folder = mkdtempSync(join(tmpdir(), "erawatch-package-"));
const erawatch = join(folder, "bin", "erawatch");
const token = crypto.randomUUID();
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(ERAWATCH_(?!POSTGRES)|DATABASE_URL|HOST$)/.test(name),
);
const env = {
  ...Object.fromEntries(inherited),
  PORT: "0",
  ERAWATCH_DATA_DIR: join(folder, "data"),
  ERAWATCH_BOOTSTRAP_TOKEN: token,
};

const run = (program, words, options) =>
  execFileSync(program, words, { cwd: folder, env, encoding: "utf8", stdio: ["pipe", "pipe", "inherit"], ...options });

function install() {
  let source = `git+${checkout}`;
  if (!process.argv.includes("--git")) {
    run("npm", ["pack", "--loglevel=error", "--pack-destination", folder], { cwd: checkout });
    source = join(folder, readdirSync(folder)[0]);
  }
  run("npm", [
    "install",
    "--global",
    "--install-links",
    "--prefix",
    folder,
    "--no-audit",
    "--no-fund",
    "--loglevel=error",
    source,
  ]);
}

async function whileRunning(command, use) {
  const server = spawn(erawatch, [command, "--json"], { cwd: folder, env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(server, "exit");
  try {
    let printed = "";
    for await (const line of createInterface(server.stdout)) {
      printed += `${line}\n`;
      if (line === "}") break;
    }
    const { url } = JSON.parse(printed.slice(printed.lastIndexOf("\n{\n") + 1));
    await use(async (path, init) => {
      const response = await fetch(url + path, { headers: { authorization: `Bearer ${token}` }, ...init });
      assert.equal(response.status, 200, path);
      return response.text();
    });
  } finally {
    server.kill();
    await exited;
  }
  assert.equal(server.exitCode, 0);
  console.log(`erawatch ${command} works`);
}

const exchange = (requestId) =>
  JSON.stringify({
    time: new Date().toISOString(),
    requestId: `request-${requestId}`,
    request: { method: "POST", headers: {}, body: '{"method":"tools/list"}' },
  });

try {
  install();
  await whileRunning("serve", async (get) => {
    const page = await get("/sign-in");
    for (const asset of new Set(page.match(/\/_next\/static\/[\w./~-]+/g))) await get(asset);
    // Enough for the parser's threads to be used.
    const body = Array.from({ length: 10_000 }, (_, i) => exchange(i)).join("\n");
    await get("/api/v1/ingest?gateway=installed&wait=true", { method: "POST", body });
    assert.equal(JSON.parse(run(erawatch, ["report", "--json"])).requests, 10_000);
    assert.match(await get("/metrics"), /erawatch_requests\{gateway="installed"\} 10000/);
    assert.match(await get("/api/v1/gateways/installed/export"), /^PK/);
  });
  await whileRunning("demo", async (get) => {
    const { gateways } = JSON.parse(await get("/api/v1/gateways"));
    assert.ok(JSON.parse(await get(`/api/v1/gateways/${gateways[0].id}/summary`)).requests > 0);
    // The AWS SDK, as the dashboard's own code loads it.
    assert.match(await get(`/api/v1/aws/gateways?region=${gateways[0].region}`), new RegExp(gateways[0].id));
  });
} finally {
  rmSync(folder, { recursive: true, force: true });
}
