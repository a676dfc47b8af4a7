/** Framework defaults, which many applications send and which therefore identify none. */
const SHARED_NAMES: ReadonlySet<string> = new Set([
  "mcp",
  "Java SDK MCP Client",
  "strands-agents-ts-sdk",
  "@langchain/mcp-adapters",
  "ai-sdk-mcp-client",
]);

export const isSharedName = (name: string): boolean => SHARED_NAMES.has(name);

const DEFAULT_BUILDS: readonly string[] = ["0.0.0", "0.0.1", "0.1.0"];

/** Whether a build string is a framework's constant, which stays the same when the program changes. */
export const isDefaultBuild = (name: string, build: string): boolean =>
  DEFAULT_BUILDS.includes(build) || isSharedName(name) || (name === "Q DEV CLI" && build === "1.0.0");

/** mcp-remote opens a connection under this name, and drops it, just before the real one. */
export const THROWAWAY_NAME = "mcp-remote-fallback-test";

/** Splits `Editor (via mcp-remote 0.18.3)` into the application and its wrapper. */
export function unwrapName(declared: string): { name: string; wrapper?: string } {
  const start = declared.endsWith(")") ? declared.indexOf(" (via ") : -1;
  return start > 0 ? { name: declared.slice(0, start), wrapper: declared.slice(start + 6, -1) } : { name: declared };
}
