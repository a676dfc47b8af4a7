import { PrismaPg } from "@prisma/adapter-pg";
import type pg from "pg";
import { type Prisma, PrismaClient } from "@/lib/generated/prisma/client";
import { pool } from "./sql";

export type Transaction = Prisma.TransactionClient;

const clients = new WeakMap<pg.Pool, PrismaClient>();

export function prisma(): PrismaClient {
  const current = pool();
  const client = clients.get(current) ?? new PrismaClient({ adapter: new PrismaPg(current) });
  clients.set(current, client);
  return client;
}

/** Holds one of `LOCKS` until the transaction ends. */
export async function lock(tx: Transaction, id: number): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(${id}::int, 0)`;
}
