import type { Reply } from "@/lib/base/contract";
import { type RawGateway, READ_ONLY_FIELDS, updateBodyFor } from "@/lib/gateways/aws/configuration";
import { readGateway } from "@/lib/gateways/aws/control-plane";
import { isWrittenByErawatch } from "@/lib/gateways/schemas";
import type { getInstructions } from "./schemas";
import { findChange } from "./store";

export async function instructionsFor(id: number): Promise<Reply<typeof getInstructions>> {
  const { gateway, after, snapshot } = await findChange(id);
  const list = `[${after.map((version) => `"${version}"`).join(", ")}]`;

  if (snapshot !== null || isWrittenByErawatch(gateway)) {
    const raw = (snapshot as RawGateway | null) ?? (await readGateway(gateway)).raw;
    return {
      title: snapshot ? "The request that was sent" : "The request that will be sent",
      text: `PUT /gateways/${gateway.id}/\n\n${JSON.stringify(updateBodyFor(raw, after), null, 2)}`,
    };
  }
  if (gateway.managedBy === "terraform") {
    return {
      title: "In the gateway's aws_bedrockagentcore_gateway resource",
      text: `protocol_configuration {\n  mcp {\n    # Keep the other arguments of this block.\n    supported_versions = ${list}\n  }\n}`,
    };
  }
  if (gateway.managedBy === "cloudformation") {
    return {
      title: "In the gateway's AWS::BedrockAgentCore::Gateway properties",
      text: `ProtocolConfiguration:\n  Mcp:\n    # Keep the other properties of this block.\n    SupportedVersions: ${list}`,
    };
  }
  return {
    title: "Commands for the AWS CLI",
    text: [
      "# Use an up-to-date CLI: UpdateGateway resets every field that is left out.",
      `aws bedrock-agentcore-control get-gateway --gateway-identifier=${gateway.id} --output json |`,
      `  jq 'del(${READ_ONLY_FIELDS.map((field) => `.${field}`).join(", ")})`,
      `      | .protocolConfiguration.mcp.supportedVersions = ${list}' > gateway.json &&`,
      `aws bedrock-agentcore-control update-gateway --gateway-identifier=${gateway.id} --cli-input-json file://gateway.json`,
    ].join("\n"),
  };
}
