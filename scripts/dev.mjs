// Next reloads pages and routes by itself. The server's own code is rebuilt and restarted here.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { watch } from "node:fs";
import { install } from "./prepare.mjs";

await install();

const start = () => spawn(process.execPath, ["scripts/start.mjs", "--dev"], { stdio: "inherit" });
let server = start();
let timer;
let restarting = Promise.resolve();

async function stop() {
  if (server.kill()) await once(server, "exit");
}

function restartSoon(_, file) {
  if (!file || file.startsWith("generated") || file.endsWith(".test.ts")) return;
  clearTimeout(timer);
  timer = setTimeout(() => {
    restarting = restarting.then(stop).then(() => {
      server = start();
    });
  }, 200);
}

for (const folder of ["lib", "prisma"]) watch(folder, { recursive: true }, restartSoon);
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => stop().then(() => process.exit(0)));
