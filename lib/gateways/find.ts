import { Refusal } from "@/lib/base/errors";
import { pool, query, type Sql } from "@/lib/base/sql";
import type { Gateway } from "@/lib/generated/prisma/client";

export type GatewayRef = Omit<Gateway, "retireBy" | "checkedAt" | "createdAt"> & { retireBy: number | null };

export interface Revision {
  since: number;
  supportedVersions: string[];
}

// Every read starts here, and plain SQL is several times quicker than Prisma.
const selectGateways = (clause: string, values: unknown[] = []): Promise<GatewayRef[]> =>
  query(
    pool(),
    `SELECT id, key, driver, region, role_arn AS "roleArn", write_role_arn AS "writeRoleArn", writes_allowed AS "writesAllowed",
            managed_by AS "managedBy", quiet_hours AS "quietHours", retire_by AS "retireBy", check_failure AS "checkFailure"
     FROM gateway ${clause}`,
    values,
  );

export async function findGateway(idOrKey: string | number): Promise<GatewayRef> {
  const [found] = await selectGateways(typeof idOrKey === "string" ? "WHERE id = $1" : "WHERE key = $1", [idOrKey]);
  if (!found) throw new Refusal("notFound", `There is no gateway ${idOrKey}. Upload its logs, or register it.`);
  return found;
}

export const allGateways = (): Promise<GatewayRef[]> => selectGateways("ORDER BY id");

/** Oldest first. */
export function revisionsOf(sql: Sql, gatewayKey: number): Promise<Revision[]> {
  return query(
    sql,
    `SELECT since, supported_versions AS "supportedVersions" FROM revision WHERE gateway_key = $1 ORDER BY since`,
    [gatewayKey],
  );
}
