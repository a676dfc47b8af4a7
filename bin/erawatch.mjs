#!/usr/bin/env node
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const main = new URL("../dist/main.mjs", import.meta.url);
if (!existsSync(main)) {
  console.error("Erawatch is not built yet. Run npm start, or npm run build, in its folder.");
  process.exit(3);
}
process.env.ERAWATCH_HOME = fileURLToPath(new URL("..", import.meta.url));
process.env.NEXT_TELEMETRY_DISABLED = "1";
// The SDK is pinned, so its warning about the Node versions of later releases is not for users.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";
await import(main.href);
