import type { Json } from "@/lib/ingest/formats/values";
import { CALL_TOOL, DISCOVER, INITIALIZE, INITIALIZED, META } from "@/lib/protocol/methods";
import { FIRST_MODERN_VERSION, isModern } from "@/lib/protocol/versions";
import type { Call } from "./records";

export type Line = Pick<Call, "headers" | "message" | "status" | "answer">;

/** Put in arguments, results and tokens, so that a test can look for it where none of them may be. */
export const PRIVATE_TEXT = "private-text-never-stored";

export interface Speaker {
  name: string;
  build: string;
  userAgent?: string;
  capabilities?: Json;
}

/** Writes down what a client would send and be answered, without any server. */
export class Script {
  readonly lines: Line[] = [];
  private readonly clientInfo: Json;

  constructor(private readonly speaker: Speaker) {
    this.clientInfo = { name: speaker.name, version: speaker.build };
  }

  private say(
    method: string,
    params: Json | undefined,
    header: string | undefined,
    status: number,
    answer: Line["answer"],
  ): this {
    const headers = {
      "user-agent": this.speaker.userAgent ?? "node",
      authorization: `Bearer ${PRIVATE_TEXT}`,
      ...(header && { "mcp-protocol-version": header }),
    };
    const _meta = {
      [META.version]: header,
      [META.clientInfo]: this.clientInfo,
      [META.capabilities]: this.speaker.capabilities ?? {},
    };
    const message = {
      id: answer && this.lines.length,
      method,
      params: isModern(header) ? { ...params, _meta } : params,
    };
    this.lines.push({ headers, message, status, answer });
    return this;
  }

  discover(version: string = FIRST_MODERN_VERSION): this {
    return this.say(DISCOVER, {}, version, 200, {
      result: { resultType: "complete", supportedVersions: [version], capabilities: {} },
    });
  }

  initialize(asked: string, answered: string = asked): this {
    const params = {
      protocolVersion: asked,
      capabilities: this.speaker.capabilities ?? {},
      clientInfo: this.clientInfo,
    };
    return this.say(INITIALIZE, params, undefined, 200, {
      result: { protocolVersion: answered, capabilities: { tools: {} } },
    });
  }

  initialized(header: string | undefined): this {
    return this.say(INITIALIZED, undefined, header, 202, undefined);
  }

  listTools(header: string | undefined): this {
    return this.say("tools/list", {}, header, 200, {
      result: { tools: [{ name: "catalog___search", inputSchema: { type: "object" } }] },
    });
  }

  call(header: string | undefined, tool: string = "catalog___search"): this {
    const result = { isError: false, content: [{ type: "text", text: `{"found":"${PRIVATE_TEXT}"}` }] };
    return this.say(CALL_TOOL, { name: tool, arguments: { query: PRIVATE_TEXT } }, header, 200, { result });
  }

  /** Has the gateway turn down the last request instead. */
  refused(status: number, answer?: Line["answer"]): this {
    Object.assign(this.lines.at(-1) ?? {}, { status, answer });
    return this;
  }

  refusedWith(code: number, message: string, status: number = 400): this {
    return this.refused(status, { error: { code, message } });
  }
}
