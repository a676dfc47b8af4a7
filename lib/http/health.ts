import { Refusal } from "@/lib/base/errors";
import { pool } from "@/lib/base/sql";

export async function health(): Promise<{ status: "ok" }> {
  try {
    await pool().query("SELECT 1");
  } catch {
    throw new Refusal("unavailable", "The database does not answer.");
  }
  return { status: "ok" };
}
