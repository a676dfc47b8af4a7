/* Request ids and trace ids as 16 bytes. By table: on random digits, a pattern's branches take three times as long. */

const DIGITS = Int8Array.from({ length: 128 }, (_, code) => "0123456789abcdef".indexOf(String.fromCharCode(code)));
const DASHES = [8, 13, 18, 23];
const BYTES_IN_UUID = Uint8Array.of(0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34);
const BYTES_IN_TRACE_ID = BYTES_IN_UUID.map((_, i) => 2 * i);

export const ID_BYTES = 16;

function decode(text: string, positions: Uint8Array, bytes: Uint8Array, at: number): boolean {
  let faults = 0;
  for (let i = 0; i < ID_BYTES; i++) {
    const position = positions[i] as number;
    const byte = ((DIGITS[text.charCodeAt(position)] ?? -1) << 4) | (DIGITS[text.charCodeAt(position + 1)] ?? -1);
    bytes[at + i] = byte;
    faults |= byte;
  }
  return faults >= 0;
}

/** Returns false unless it is a UUID in lower case, which alone reads back as the same text. */
export const writeUuid = (text: string, bytes: Uint8Array, at: number): boolean =>
  text.length === 36 && DASHES.every((dash) => text[dash] === "-") && decode(text, BYTES_IN_UUID, bytes, at);

/** Returns false unless it is 32 hexadecimal digits in lower case. */
export const writeTraceId = (text: string, bytes: Uint8Array, at: number): boolean =>
  text.length === 32 && decode(text, BYTES_IN_TRACE_ID, bytes, at);

const scratch = new Uint8Array(ID_BYTES);
export const isUuid = (text: string): boolean => writeUuid(text, scratch, 0);
export const isTraceId = (text: string): boolean => writeTraceId(text, scratch, 0);
