import { SYSTEM } from "@/lib/audit/chain";
import { isRefusal } from "@/lib/base/errors";
import { probeFromServer } from "@/lib/evidence/probe/from-server";
import type { Change } from "./schemas";
import { type ChangeRow, transition } from "./store";

async function probeOf({ gateway }: ChangeRow): Promise<NonNullable<Change["probe"]>> {
  try {
    const { runs } = await probeFromServer(SYSTEM, gateway.id);
    const runIds = runs.map(({ id }) => id);
    const failures = runs.flatMap(({ version, results }) =>
      results.flatMap(({ outcome, detail }) => (outcome === "failed" ? `${version}: ${detail}` : [])),
    );
    return failures.length > 0
      ? { result: "failed", text: failures.join(" "), runIds }
      : { result: "passed", text: "The endpoint serves the listed versions, and refuses the others.", runIds };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return { result: "notRun", text: error.message, runIds: [] };
  }
}

/** The control plane saying READY does not show that the endpoint has switched. */
export async function probeAfter(row: ChangeRow): Promise<void> {
  const probe = await probeOf(row);
  await transition(SYSTEM, row.id, ["watching"], () => ({ action: "probe", detail: probe, data: { probe } }));
}
