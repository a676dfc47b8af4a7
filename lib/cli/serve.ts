import { serve, work } from "@/lib/server/serve";
import { print, printJson } from "./output";
import { untilStopped } from "./until-stopped";

export async function serveCommand({
  dev = false,
  worker,
  json,
}: {
  dev?: boolean;
  worker?: boolean;
  json?: boolean;
}): Promise<void> {
  const running = await untilStopped((onStop) => serve({ dev, worker }, onStop));
  if (json) return printJson(running);
  print(`\nErawatch is running at ${running.url}\nDatabase: ${running.database}`);
  if (running.setupLink) print(`\nCreate the first admin with this one-time link:\n\n  ${running.setupLink}\n`);
}

export async function workerCommand({ json }: { json?: boolean }): Promise<void> {
  const running = await untilStopped(work);
  return json ? printJson(running) : print(`Erawatch's worker is running.\nDatabase: ${running.database}`);
}
