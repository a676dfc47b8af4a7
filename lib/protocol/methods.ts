import { isModern } from "./versions";

export const DISCOVER = "server/discover";
export const INITIALIZE = "initialize";
export const INITIALIZED = "notifications/initialized";
export const LIST_TOOLS = "tools/list";
export const CALL_TOOL = "tools/call";

export const META = {
  version: "io.modelcontextprotocol/protocolVersion",
  clientInfo: "io.modelcontextprotocol/clientInfo",
  capabilities: "io.modelcontextprotocol/clientCapabilities",
  logLevel: "io.modelcontextprotocol/logLevel",
} as const;

export const ERROR_CODES = {
  headerMismatch: -32020,
  missingCapability: -32021,
  unsupportedVersion: -32022,
  unknownMethod: -32601,
} as const;

/** A refusal as AgentCore words it. */
export const unsupportedVersion = (
  requested: string,
  supported: readonly string[],
): { error: { code: number; message: string; data: Record<string, unknown> } } => ({
  error: {
    // AWS announced -32022, and has been seen to answer legacy requests with -32600.
    code: isModern(requested) ? ERROR_CODES.unsupportedVersion : -32600,
    message: `Unsupported protocol version: ${requested}`,
    data: { requested, supported },
  },
});

export const opensConnection = (method: string | undefined): boolean => method === DISCOVER || method === INITIALIZE;
export const isNotification = (method: string): boolean => method.startsWith("notifications/");

/** Whether the method does work, which is what adoption is measured on. */
export const isCall = (method: string | undefined): boolean =>
  method !== undefined && !opensConnection(method) && method !== "ping" && !isNotification(method);
