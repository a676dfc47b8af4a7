import { createServer, type Server, type Socket } from "node:net";
import type { PGlite } from "@electric-sql/pglite";

/*
 * PGlite is one session, which all connections must take turns at. @electric-sql/pglite-socket changes turns between
 * single messages, so one connection's parameters can be bound to another's statement. Here a turn is a whole
 * statement, or a whole transaction.
 */

const [QUERY, SYNC, TERMINATE] = [..."QSX"].map((type) => type.charCodeAt(0));

/** The start-up message, and then each run of messages up to one that asks for an answer. */
async function* statementsFrom(socket: Socket): AsyncGenerator<Buffer> {
  let pending = Buffer.alloc(0);
  let scanned = 0;
  // Only the start-up message has no type byte before its length.
  let typeBytes = 0;
  for await (const chunk of socket) {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= scanned + typeBytes + 4) {
      const type = typeBytes === 0 ? SYNC : pending[scanned];
      const end = scanned + typeBytes + pending.readInt32BE(scanned + typeBytes);
      if (end > pending.length) break;
      if (type === TERMINATE) return;
      [scanned, typeBytes] = [end, 1];
      if (type !== SYNC && type !== QUERY) continue;
      yield pending.subarray(0, end);
      [pending, scanned] = [pending.subarray(end), 0];
    }
  }
}

/** Speaks as much of PostgreSQL's protocol as node-postgres needs. */
export function createPgliteServer(db: PGlite): Server {
  let lastTurn: Promise<void> = Promise.resolve();
  const takeTurn = (): Promise<() => void> =>
    new Promise((begin) => {
      lastTurn = lastTurn.then(() => new Promise((end) => begin(end)));
    });

  async function converse(socket: Socket): Promise<void> {
    let endTurn: (() => void) | undefined;
    try {
      for await (const statement of statementsFrom(socket)) {
        endTurn ??= await takeTurn();
        await db.execProtocolRawStream(statement, { onRawData: (data) => void socket.write(Buffer.from(data)) });
        if (db.isInTransaction()) continue;
        endTurn();
        endTurn = undefined;
      }
    } finally {
      if (endTurn) await db.exec("ROLLBACK").finally(endTurn);
    }
  }
  return createServer(
    (socket) =>
      void converse(socket)
        .catch(() => {})
        .finally(() => socket.destroy()),
  );
}
