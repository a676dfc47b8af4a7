import { PrismaPg } from "@prisma/adapter-pg";
import type pg from "pg";
import { type Prisma, PrismaClient } from "@/lib/generated/prisma/client";
import { pool } from "./sql";

export type Transaction = Prisma.TransactionClient;

// Global, since the server and Next each bundle their own copy of this file.
const shared = globalThis as { erawatchPrisma?: { pool: pg.Pool; client: PrismaClient } };

export function prisma(): PrismaClient {
  if (shared.erawatchPrisma?.pool !== pool()) {
    shared.erawatchPrisma = { pool: pool(), client: new PrismaClient({ adapter: new PrismaPg(pool()) }) };
  }
  return shared.erawatchPrisma.client;
}

/** Holds one of `LOCKS` until the transaction ends. */
export async function lock(tx: Transaction, id: number): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(${id}::int, 0)`;
}
