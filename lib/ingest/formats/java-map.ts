import { type Json, object } from "./values";

/*
 * Application logs print bodies with Java's Map.toString(): `{id=1, params={name=a, b}}`. Nothing is quoted or
 * escaped, so text that a user controls can imitate structure. This reader follows the braces, and where they or
 * the keys look wrong it keeps only what stands before that text.
 */

const [OPEN, CLOSE, COMMA, SPACE] = [0x7b, 0x7d, 0x2c, 0x20];
const EQUALS = 0x3d;
const MAX_KEY_LENGTH = 200;
const IS_KEY_CHARACTER = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(/[\w$@./:-]/.test(String.fromCharCode(code))),
);
const MAX_DEPTH = 6;

/** Members whose text comes from users or tools. They are skipped, never parsed. */
const FREE_TEXT: ReadonlySet<string> = new Set([
  "arguments",
  "argument",
  "inputResponses",
  "requestState",
  "content",
  "structuredContent",
  "contents",
  "messages",
  "tools",
  "instructions",
]);

const MESSAGE_KEYS: ReadonlySet<string> = new Set(["id", "jsonrpc", "method", "params", "result", "error"]);
const CALL_KEYS: ReadonlySet<string> = new Set([
  "name",
  "arguments",
  "_meta",
  "task",
  "inputResponses",
  "requestState",
]);

class Reader {
  private at = 0;
  private lastKeyStart = -1;
  private lastKeyEnd = -1;
  doubtful = false;
  /** Where the first free text begins. */
  freeTextAt = -1;

  constructor(private readonly text: string) {}

  readAll(): Json {
    const map = this.opensMap() ? this.readMap(1) : undefined;
    if (map === undefined || this.at !== this.text.length) this.doubtful = true;
    return map ?? {};
  }

  private keyEnd(at: number): number {
    // Each key is asked for twice: to see that a member starts, and to read it.
    if (at === this.lastKeyStart) return this.lastKeyEnd;
    const { text } = this;
    const limit = Math.min(at + MAX_KEY_LENGTH, text.length - 1);
    let end = at;
    while (end < limit && IS_KEY_CHARACTER[text.charCodeAt(end)] === 1) end++;
    this.lastKeyStart = at;
    this.lastKeyEnd = end > at && text.charCodeAt(end) === EQUALS ? end + 1 : -1;
    return this.lastKeyEnd;
  }

  private opensMap(): boolean {
    return (
      this.text.charCodeAt(this.at) === OPEN &&
      (this.text.charCodeAt(this.at + 1) === CLOSE || this.keyEnd(this.at + 1) > 0)
    );
  }

  private startsMember(at: number): boolean {
    return this.text.charCodeAt(at) === COMMA && this.text.charCodeAt(at + 1) === SPACE && this.keyEnd(at + 2) > 0;
  }

  /** Moves to the end of the value. Returns false if the text ends first. */
  private skipValue(): boolean {
    const { text } = this;
    let depth = 0;
    for (let at = this.at; at < text.length; at++) {
      const char = text.charCodeAt(at);
      if (char === OPEN) depth++;
      else if (depth > 0) depth -= char === CLOSE ? 1 : 0;
      else if (char === CLOSE || (char === COMMA && this.startsMember(at))) {
        this.at = at;
        return true;
      }
    }
    this.at = text.length;
    return false;
  }

  private readValue(key: string, depth: number): unknown {
    const start = this.at;
    const isFreeText = depth === 2 && FREE_TEXT.has(key);
    if (isFreeText && this.freeTextAt < 0) this.freeTextAt = start;
    if (!isFreeText && depth < MAX_DEPTH && this.opensMap()) {
      const map = this.readMap(depth + 1);
      const end = this.at;
      if (this.skipValue() && this.at !== end) this.doubtful = true;
      return map;
    }
    if (!this.skipValue()) return undefined;
    if (isFreeText) return true;
    const value = this.text.slice(start, this.at);
    if (value === "null") return null;
    return key.startsWith("supported") && value.startsWith("[") ? value.slice(1, -1).split(", ") : value;
  }

  private readMap(depth: number): Json {
    const map: Json = {};
    this.at++;
    while (this.text.charCodeAt(this.at) !== CLOSE) {
      const end = this.keyEnd(this.at);
      if (end < 0) {
        this.doubtful = true;
        return map;
      }
      const key = this.text.slice(this.at, end - 1);
      this.at = end;
      const value = this.readValue(key, depth);
      if (Object.hasOwn(map, key)) this.doubtful = true;
      else if (value !== undefined && key !== "__proto__") map[key] = value;
      if (this.text.charCodeAt(this.at) === COMMA) this.at += 2;
    }
    this.at++;
    return map;
  }
}

function hasOnly(map: Json, keys: ReadonlySet<string>): boolean {
  for (const key in map) if (!keys.has(key)) return false;
  return true;
}

/** `whole` is false if the text is cut or can be read in several ways; the message then holds only what is sure. */
export function readJavaMessage(text: string): { message: Json; whole: boolean } {
  const reader = new Reader(text);
  const message = reader.readAll();
  // Text that breaks out of the arguments leaves keys where none belong.
  const params = object(message.params);
  const brokeOut =
    (reader.freeTextAt >= 0 && !hasOnly(message, MESSAGE_KEYS)) ||
    ("arguments" in params && !hasOnly(params, CALL_KEYS));
  if (!reader.doubtful && !brokeOut) return { message, whole: true };
  return {
    message: reader.freeTextAt < 0 ? message : new Reader(text.slice(0, reader.freeTextAt)).readAll(),
    whole: false,
  };
}
