import { MAX_RECORD_BYTES } from "../limits";
import { AGENTGATEWAY_LINE } from "./agentgateway-text";

/** Stretches of text that each hold one value or one line: three numbers apiece, for start, end and line. */
export interface Pieces {
  bytes: Uint8Array;
  spans: number[];
}

/** In place of a start: the piece was over the size limit and is gone. */
export const OVERSIZED = -1;

const [NEWLINE, RETURN, SPACE, QUOTE, BACKSLASH, COMMA] = [0x0a, 0x0d, 0x20, 0x22, 0x5c, 0x2c];
const [OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = [0x7b, 0x7d, 0x5b, 0x5d];

/** Envelopes that can be larger than memory: their lists are entered rather than read whole. */
export const LIST_KEYS = ["events", "Events", "Records", "results", "logEvents"] as const;
const ENDS_IN_LIST_KEY = new RegExp(`"(${LIST_KEYS.join("|")})"\\s*:\\s*$`);
/** `aws logs tail --format json` puts the time and the stream on a line above each record. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes start with ESC
const CAPTION = /^(\x1b\[\d+m)?\d{4}-\d\d-\d\dT\S+( \S+)?\s*$/;
const LOOKAHEAD = 256;

const isLineEnd = (byte: number | undefined): boolean => byte === NEWLINE || byte === RETURN;
const isBlank = (byte: number | undefined): boolean => byte !== undefined && byte <= SPACE && byte !== 0x1b;

/** Where a string ends, at a quote or a line break. */
function endOfText(bytes: Uint8Array, from: number, end: number): number {
  let at = from;
  for (; at < end; at++) {
    const byte = bytes[at];
    if (byte === QUOTE || byte === NEWLINE) break;
    if (byte === BACKSLASH && bytes[at + 1] !== NEWLINE) at++;
  }
  return at;
}

/** A JSON value whose end has not been reached. */
interface OpenValue {
  start: number;
  line: number;
  indent: number;
  depth: number;
  inString: boolean;
  /** Its first line is a lone bracket, as when it is printed with indentation. */
  spread: boolean;
  /** What is left of an envelope after its list, which is dropped. */
  isRemainder: boolean;
}

/**
 * Cuts a stream of text into pieces without parsing it: JSON lines, values one after another, the items of arrays
 * and envelopes, and lines with a timestamp in front. After a broken value it picks up at the next one.
 */
export class Framer {
  private buffer: Buffer = Buffer.alloc(0);
  private at = 0;
  private line = 1;
  private lineStart = 0;
  private lineHadValue = false;
  private skippingLine = false;
  private list: "none" | "array" | "envelope" = "none";
  private value: OpenValue | undefined;
  private spans: number[] = [];

  /** @param trustLines Take a line that looks like one object as a piece, unscanned. Its reader must check that. */
  constructor(private readonly trustLines: boolean) {}

  push(chunks: Uint8Array[], isLast: boolean): Pieces {
    this.buffer = Buffer.concat([this.buffer, ...chunks]);
    this.spans = [];
    const end = isLast ? this.buffer.length : this.buffer.length - LOOKAHEAD;
    while (this.at < end && (this.value ? this.scanValue(this.value, end) : this.findValue(end, isLast)));
    if (isLast && this.value) this.closeValue(this.value, this.buffer.length);
    const pieces = { bytes: this.buffer, spans: this.spans };
    this.keepUnfinished();
    return pieces;
  }

  /** Copies what is still needed, so that the pieces' bytes can be given away. */
  private keepUnfinished(): void {
    const { value } = this;
    if (value && this.at - value.start > MAX_RECORD_BYTES) value.start = OVERSIZED;
    const from = value && value.start !== OVERSIZED ? value.start : this.at;
    this.buffer = Buffer.from(this.buffer.subarray(from));
    this.at -= from;
    this.lineStart -= from;
    if (value && value.start !== OVERSIZED) value.start = 0;
  }

  private emit(start: number, end: number, line: number): void {
    this.spans.push(end - start > MAX_RECORD_BYTES ? OVERSIZED : start, end, line);
  }

  private startLine(at: number): void {
    this.line++;
    this.lineStart = at;
    this.lineHadValue = this.skippingLine = false;
  }

  private firstVisible(from: number): number {
    let at = from;
    while (at < from + LOOKAHEAD && isBlank(this.buffer[at])) at++;
    return at;
  }

  /** Moves on by one step between values. Returns false if it needs more input. */
  private findValue(end: number, isLast: boolean): boolean {
    const { buffer, at } = this;
    const byte = buffer[at];
    const inList = this.list !== "none";
    if (byte === NEWLINE) {
      this.startLine(++this.at);
    } else if (this.skippingLine) {
      const newline = buffer.indexOf(NEWLINE, at);
      this.at = newline < 0 ? end : newline;
    } else if (isBlank(byte) || (byte === COMMA && (inList || this.lineHadValue))) {
      this.at++;
    } else if (byte === 0xef && buffer[at + 1] === 0xbb && buffer[at + 2] === 0xbf) {
      // A byte order mark, which files that were joined have in the middle too.
      this.at = this.lineStart = at + 3;
    } else if (byte === CLOSE_BRACKET && inList) {
      this.at++;
      if (this.list === "envelope") this.openValue(this.at, { depth: 1, spread: true, isRemainder: true, indent: 0 });
      this.list = "none";
    } else if (
      byte === OPEN_BRACKET &&
      !inList &&
      [OPEN_BRACE, OPEN_BRACKET, QUOTE, CLOSE_BRACKET].includes(buffer[this.firstVisible(at + 1)] ?? 0)
    ) {
      this.at++;
      this.list = "array";
    } else if (byte === OPEN_BRACE) {
      if (!this.takeWholeLine()) this.openValue(at);
    } else if (inList ? byte === QUOTE || byte === OPEN_BRACKET : byte === QUOTE && buffer[at + 1] === OPEN_BRACE) {
      this.openValue(at);
    } else {
      return this.passText(end, isLast);
    }
    return true;
  }

  private takeWholeLine(): boolean {
    if (!this.trustLines || this.lineHadValue) return false;
    const { buffer, at } = this;
    const newline = buffer.indexOf(NEWLINE, at);
    const next = buffer[newline + 1];
    const endsInBrace = buffer[buffer[newline - 1] === RETURN ? newline - 2 : newline - 1] === CLOSE_BRACE;
    const goesOn =
      next === undefined ||
      next === SPACE ||
      next === COMMA ||
      next === QUOTE ||
      next === CLOSE_BRACE ||
      next === CLOSE_BRACKET;
    if (newline < 0 || newline - at > 1_000_000 || !endsInBrace || goesOn || this.list !== "none") return false;
    this.emit(at, newline, this.line);
    this.at = newline;
    return true;
  }

  /** Text before a record on its line is a prefix. A line with no record is a piece, which its reader rejects. */
  private passText(end: number, isLast: boolean): boolean {
    const { buffer, at } = this;
    let stop = at;
    while (stop < buffer.length && !isLineEnd(buffer[stop]) && buffer[stop] !== OPEN_BRACE) stop++;
    // Its fields may hold JSON, which is then no record.
    if (buffer[stop] === OPEN_BRACE && AGENTGATEWAY_LINE.test(buffer.toString("latin1", at, Math.min(stop, at + 400))))
      while (stop < buffer.length && !isLineEnd(buffer[stop])) stop++;
    if (stop >= end && !isLast) {
      if (stop - at <= MAX_RECORD_BYTES) return false;
      this.emit(OVERSIZED, stop, this.line);
      this.skippingLine = true;
      return true;
    }
    if (buffer[stop] !== OPEN_BRACE && !this.lineHadValue && !this.isCaption(at, stop)) this.emit(at, stop, this.line);
    this.at = this.lineStart = stop;
    return true;
  }

  private isCaption(start: number, end: number): boolean {
    const text = this.buffer.toString("latin1", start, Math.min(end, start + 1000));
    return this.buffer[this.firstVisible(end)] === OPEN_BRACE && CAPTION.test(text);
  }

  private openValue(start: number, given?: Partial<OpenValue>): void {
    const spread = isLineEnd(this.buffer[start + 1]);
    const indent = this.lineHadValue ? 0 : start - this.lineStart;
    this.value = { start, line: this.line, indent, depth: 0, inString: false, spread, isRemainder: false, ...given };
  }

  private closeValue(value: OpenValue, end: number): true {
    if (!value.isRemainder) this.emit(value.start, end, value.line);
    this.value = undefined;
    this.at = end;
    this.lineHadValue = true;
    return true;
  }

  /** Whether the line after this newline starts something new, which means that the open value was cut short. */
  private isCutAt(value: OpenValue, newline: number): boolean {
    if (value.inString && !value.spread) return true;
    const { buffer } = this;
    const first = this.firstVisible(newline + 1);
    const next = buffer[first];
    const indent = first - buffer.lastIndexOf(NEWLINE, Math.min(first, buffer.length - 1)) - 1;
    if (indent > value.indent || next === QUOTE || next === COMMA || next === CLOSE_BRACE || next === CLOSE_BRACKET)
      return false;
    const last = buffer[buffer[newline - 1] === RETURN ? newline - 2 : newline - 1];
    // Indented by nothing, as some printers do, a list's items start their lines as a new record would.
    return !(value.spread && indent === 0 && value.depth > 1 && (last === OPEN_BRACKET || last === COMMA));
  }

  private entersList(value: OpenValue, at: number): boolean {
    if (this.list !== "none" || value.start === OVERSIZED) return false;
    if (!ENDS_IN_LIST_KEY.test(this.buffer.toString("latin1", Math.max(value.start, at - 40), at))) return false;
    this.list = "envelope";
    this.value = undefined;
    this.at = at + 1;
    return true;
  }

  private scanValue(value: OpenValue, end: number): boolean {
    const { buffer } = this;
    let { depth, inString } = value;
    let at = this.at;
    for (; at < end; at++) {
      if (inString) {
        at = endOfText(buffer, at, end);
        if (at >= end) break;
      }
      const byte = buffer[at];
      if (byte === NEWLINE) {
        if (this.isCutAt(Object.assign(value, { depth, inString }), at)) return this.closeValue(value, at);
        inString = false;
        this.startLine(at + 1);
      } else if (inString) {
        inString = false;
        if (depth === 0) return this.closeValue(value, at + 1);
      } else if (byte === QUOTE) {
        inString = true;
      } else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
        if (depth === 1 && byte === OPEN_BRACKET && this.entersList(value, at)) return true;
        depth++;
      } else if ((byte === CLOSE_BRACE || byte === CLOSE_BRACKET) && --depth === 0) {
        return this.closeValue(value, at + 1);
      }
    }
    Object.assign(value, { depth, inString });
    this.at = at;
    return true;
  }
}
