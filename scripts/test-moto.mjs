import { bundle, run } from "./prepare.mjs";

await bundle();
const { default: which } = await import("which");
process.env.MOTO_SERVER = which.sync("moto_server", { nothrow: true }) ?? "";
if (!process.env.MOTO_SERVER) {
  console.error(
    "These tests need moto_server on the PATH: install moto from conda-forge, or `pip install 'moto[server]'`.",
  );
  process.exit(1);
}
run("vitest run");
