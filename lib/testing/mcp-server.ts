import { McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";

/** A real MCP server with one tool, which fails when it is told to. */
export function echoServer(options = {}) {
  const server = new McpServer({ name: "echo-server", version: "1.0.0" }, options);
  server.registerTool("echo", { inputSchema: z.object({ text: z.string() }) }, ({ text }) => ({
    content: [{ type: "text", text }],
    isError: text === "fail",
  }));
  return server;
}
