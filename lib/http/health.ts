import { Refusal } from "@/lib/base/errors";
import { isDatabaseUp } from "@/lib/base/sql";

export async function health(): Promise<{ status: "ok" }> {
  if (!(await isDatabaseUp())) throw new Refusal("unavailable", "The database does not answer.");
  return { status: "ok" };
}
