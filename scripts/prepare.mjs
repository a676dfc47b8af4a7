// Installs and builds whatever is missing or out of date. It may use nothing that needs installing itself.
import "../bin/require-node.mjs";
import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";

const root = dirname(import.meta.dirname);
process.chdir(root);

/** Runs a command with the project's tools on the path, and ends this process if it fails. */
export function run(command, { quiet = false } = {}) {
  const PATH = join(root, "node_modules", ".bin") + delimiter + process.env.PATH;
  const env = { ...process.env, PATH, NEXT_TELEMETRY_DISABLED: "1", CHECKPOINT_DISABLE: "1" };
  try {
    execSync(command, { env, stdio: quiet ? "pipe" : "inherit", maxBuffer: 2 ** 28 });
  } catch (error) {
    if (quiet) console.error(`${error.stdout}${error.stderr}\n${command} failed.`);
    process.exit(error.status ?? 1);
  }
}

const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));

function digestOf(inputs) {
  const hash = createHash("sha256");
  const files = inputs
    .flatMap((input) => (statSync(input).isDirectory() ? filesIn(input) : input))
    .filter((file) => statSync(file).isFile() && !file.endsWith(".test.ts"));
  for (const file of files.sort()) hash.update(file).update(readFileSync(file));
  return hash.digest("hex");
}

/** The stamp is written last, so a step that was interrupted runs again. */
async function step(title, output, inputs, make) {
  const stamp = join(output, ".inputs");
  const digest = digestOf(inputs);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;
  console.error(`${title}…`);
  rmSync(stamp, { force: true });
  await make();
  writeFileSync(stamp, digest);
}

export async function install() {
  await step("Installing packages", "node_modules", ["package-lock.json"], () => {
    const installed = "node_modules/.package-lock.json";
    const isCurrent =
      existsSync(installed) &&
      existsSync("node_modules/next") &&
      existsSync("node_modules/esbuild") &&
      statSync(installed).mtimeMs >= statSync("package-lock.json").mtimeMs;
    if (!isCurrent)
      run("npm ci --include=dev --ignore-scripts --global=false --prefix=. --no-audit --no-fund", { quiet: true });
  });
  await step("Generating the database client", "lib/generated", ["prisma/schema", "package-lock.json"], () =>
    run("prisma generate", { quiet: true }),
  );
}

export async function bundle() {
  await install();
  await step("Building the command line", "dist", ["lib", "package-lock.json"], async () => {
    const { build } = await import("esbuild");
    rmSync("dist", { recursive: true, force: true });
    await build({
      entryPoints: ["lib/cli/main.ts", "lib/jobs/thread.ts", "lib/ingest/parse-pieces.ts"],
      entryNames: "[name]",
      outdir: "dist",
      outExtension: { ".js": ".mjs" },
      bundle: true,
      splitting: true,
      packages: "external",
      platform: "node",
      format: "esm",
      target: "node26",
    });
  });
}

/** Turbopack loads a package such as `pg` through a link named `pg-<hash>`, and `npm pack` leaves links out. */
function nameExternalsPlainly() {
  const links = join(".next", "node_modules");
  const aliases = readdirSync(links).flatMap((name) =>
    name.startsWith("@") ? readdirSync(join(links, name)).map((inner) => `${name}/${inner}`) : name,
  );
  for (const file of filesIn(join(".next", "server")).filter((name) => name.endsWith(".js"))) {
    const code = readFileSync(file, "utf8");
    writeFileSync(
      file,
      aliases.reduce((text, alias) => text.replaceAll(alias, alias.replace(/-[0-9a-f]{16}$/, "")), code),
    );
  }
  rmSync(links, { recursive: true });
}

export async function build() {
  await bundle();
  await step(
    "Building the dashboard",
    ".next",
    ["app", "components", "lib", "next.config.mjs", "package-lock.json"],
    () => {
      run("next build", { quiet: true });
      nameExternalsPlainly();
    },
  );
}
