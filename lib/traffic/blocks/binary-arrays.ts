import pg from "pg";
import { ID_BYTES } from "../ids";

/* Arrays in PostgreSQL's binary format, which it reads ten times faster than their text. The driver has only the text. */

const { BOOL, INT2, INT4, UUID } = pg.types.builtins;
const NULL_LENGTH = -1;

/** Writes an item at an offset, or returns false to make it NULL. */
type Write<Item> = (item: Item, bytes: Buffer, at: number) => unknown;

function arrayOf<Item>(type: number, width: number, items: readonly (Item | null)[], write: Write<Item>): Buffer {
  const [dimensions, mayHaveNulls, lowerBound] = [1, 1, 1];
  const header = [dimensions, mayHaveNulls, type, items.length, lowerBound];
  const bytes = Buffer.allocUnsafe(4 * header.length + (4 + width) * items.length);
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  let at = 0;
  for (const field of header) at = bytes.writeInt32BE(field, at);
  for (const item of items) {
    const isNull = item === null || write(item, bytes, at + 4) === false;
    view.setInt32(at, isNull ? NULL_LENGTH : width);
    at += isNull ? 4 : 4 + width;
  }
  return bytes.subarray(0, at);
}

export const booleanArray = (items: readonly boolean[]): Buffer =>
  arrayOf(BOOL, 1, items, (item, bytes, at) => bytes.writeUInt8(Number(item), at));

export const smallintArray = (items: readonly number[]): Buffer =>
  arrayOf(INT2, 2, items, (item, bytes, at) => bytes.writeInt16BE(item, at));

export const integerArray = (items: readonly (number | null)[]): Buffer =>
  arrayOf(INT4, 4, items, (item, bytes, at) => bytes.writeInt32BE(item, at));

export const uuidArray = (items: readonly (string | null)[], write: Write<string>): Buffer =>
  arrayOf(UUID, ID_BYTES, items, write);
