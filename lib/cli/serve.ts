import { serve } from "@/lib/server/serve";
import { print, printJson } from "./output";
import { untilStopped } from "./until-stopped";

export async function serveCommand({ dev = false, json }: { dev?: boolean; json?: boolean }): Promise<void> {
  const running = await untilStopped((onStop) => serve({ dev }, onStop));
  if (json) return printJson(running);
  print(`\nErawatch is running at ${running.url}\nDatabase: ${running.database}`);
  if (running.setupLink) print(`\nCreate the first admin with this one-time link:\n\n  ${running.setupLink}\n`);
}
