import { type CallToolResult, inputRequired, type McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { type Json, object } from "@/lib/ingest/formats/values";
import { META } from "@/lib/protocol/methods";
import type { Turn } from "../grade";

/** It guards nothing, so it needs no signature: it only has to come back unchanged. */
const REQUEST_STATE = "erawatch-round-trip";

export const INSTRUCTIONS = "This server tests its client. Call echo, then round_trip. Neither has any effect.";

const say = (text: string): CallToolResult => ({ content: [{ type: "text", text }] });

export function roundTripOf(params: Json, result: Json): Turn["roundTrip"] {
  if (result.resultType === "input_required") return "asked";
  if (params.requestState !== REQUEST_STATE) return undefined;
  return object(params.inputResponses).confirm ? "answered" : "retried";
}

export function addTestTools(server: McpServer, params: Json): void {
  const annotations = { readOnlyHint: true };
  server.registerTool(
    "echo",
    { description: "Returns its text.", inputSchema: z.object({ text: z.string().optional() }), annotations },
    ({ text = "It works." }) => say(text),
  );
  server.registerTool(
    "round_trip",
    { description: "Needs a second request to finish, and may ask the user to confirm.", annotations },
    () => {
      const meta = object(params._meta);
      if (!meta[META.version]) return say("Legacy versions have no input_required, so there is nothing to test.");
      if (params.requestState === REQUEST_STATE) return say("The round trip worked.");
      const confirm = inputRequired.elicit({
        message: "Erawatch is testing this client. Any answer will do.",
        requestedSchema: z.object({ confirmed: z.boolean().optional() }),
      });
      const { elicitation } = object(meta[META.capabilities]);
      const canAsk = elicitation && (object(elicitation).form || !object(elicitation).url);
      return inputRequired({ requestState: REQUEST_STATE, ...(canAsk ? { inputRequests: { confirm } } : {}) });
    },
  );
}
