import type { Json } from "@/lib/ingest/formats/values";
import { DISCOVER, INITIALIZE, INITIALIZED, META } from "@/lib/protocol/methods";
import { isModern } from "@/lib/protocol/versions";
import { PROBE_NAME } from "@/lib/traffic/probe-name";
import type { Answer, Authorise, Wire } from "./wire";

const CLIENT_INFO = { name: PROBE_NAME, version: "1" };

/** How a request departs from a correct one. */
export interface Twist {
  /** An undefined one is left out. */
  headers?: Record<string, string | undefined>;
  authorise?: Authorise;
}

/** What cannot stand in a header as it is goes as base64. */
const headerValue = (value: string): string =>
  /^[!-~]([ -~]*[!-~])?$/.test(value) && !value.startsWith("=?base64?")
    ? value
    : `=?base64?${Buffer.from(value).toString("base64")}?=`;

/** Speaks one protocol version to an endpoint, whatever the endpoint thinks of that. */
export class Conversation {
  private session: string | undefined;

  constructor(
    private readonly wire: Wire,
    readonly version: string,
  ) {}

  /** The same session, under another version's name. */
  as(version: string): Conversation {
    return Object.assign(new Conversation(this.wire, version), { session: this.session });
  }

  /** Discovery, or the handshake. */
  async open(): Promise<Answer> {
    if (isModern(this.version)) return this.request(DISCOVER);
    const params = { protocolVersion: this.version, capabilities: {}, clientInfo: CLIENT_INFO };
    const answer = await this.wire.send(INITIALIZE, params, {});
    this.session = answer.session;
    if (answer.result?.protocolVersion === this.version) await this.request(INITIALIZED);
    return answer;
  }

  request(method: string, params?: Json, { headers: twisted, authorise }: Twist = {}): Promise<Answer> {
    const { version, session } = this;
    const _meta = { [META.version]: version, [META.capabilities]: {}, [META.clientInfo]: CLIENT_INFO };
    const name = typeof params?.name === "string" ? headerValue(params.name) : undefined;
    const ofEra = isModern(version) ? { "mcp-method": method, "mcp-name": name } : { "mcp-session-id": session };
    const headers = Object.entries({ "mcp-protocol-version": version, ...ofEra, ...twisted }).filter(
      (header): header is [string, string] => header[1] !== undefined,
    );
    return this.wire.send(
      method,
      isModern(version) ? { ...params, _meta } : params,
      Object.fromEntries(headers),
      authorise,
    );
  }
}
