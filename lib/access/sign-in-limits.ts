import { sha256 } from "@/lib/base/digest";
import { log } from "@/lib/base/log";
import { pool, query } from "@/lib/base/sql";
import { MINUTE, SECOND } from "@/lib/base/time";

const WINDOW = 15 * MINUTE;

/** Narrowest first: one stranger is stopped long before the account is closed to its owner. */
const limitsFor = (email: string, address: string): { key: string; failures: number }[] => [
  { key: sha256(`${email} from ${address}`), failures: 10 },
  { key: sha256(`from ${address}`), failures: 50 },
  { key: sha256(`${email} from anywhere`), failures: 100 },
];

/** An attempt is counted before it is made, so that parallel ones cannot pass the limit, and taken back if it succeeds. */
export async function limitAttempts(
  email: string,
  address: string,
  attempt: () => Promise<Response>,
): Promise<Response> {
  const limits = limitsFor(email.trim().toLowerCase(), address);
  await query(pool(), "DELETE FROM sign_in_attempts WHERE resets_at <= now()");
  for (const { key, failures } of limits) {
    const [counted] = await query<{ count: number; resetsAt: number }>(
      pool(),
      `INSERT INTO sign_in_attempts AS a VALUES ($1, 1, now() + $2 * interval '1 millisecond')
       ON CONFLICT (key) DO UPDATE SET count = a.count + 1 RETURNING count, resets_at AS "resetsAt"`,
      [key, WINDOW],
    );
    if (!counted || counted.count <= failures) continue;
    const seconds = Math.max(Math.ceil((counted.resetsAt - Date.now()) / SECOND), 1);
    return new Response(null, { status: 429, headers: { "retry-after": String(seconds) } });
  }

  const response = await attempt();
  if (!response.ok) log.warn({ address, status: response.status }, "A sign-in failed");
  for (const { key } of response.ok ? limits : []) {
    await query(pool(), "UPDATE sign_in_attempts SET count = count - 1 WHERE key = $1", [key]);
  }
  return response;
}
