import { pool } from "@/lib/base/sql";
import { DAY } from "@/lib/base/time";
import { history } from "@/lib/simulator/history";
import { PERSONAS } from "@/lib/simulator/personas";
import { benchCalls } from "./calls";
import { addGateway, FLEET, fleetOf, type Server, store } from "./fleet";

const GATEWAY = "bench-large";
const [CLIENTS, CALLERS_EACH, GATEWAYS] = [5000, 10, 50];

/** What the reads cost follows the number of clients, callers, gateways and days, and not that of requests. */
export async function loadLarge(server: Server, to: number, requests: number): Promise<void> {
  const personas = fleetOf(CLIENTS).map((persona, i) =>
    i < PERSONAS.length ? persona : { ...persona, weight: 0.2, users: CALLERS_EACH },
  );
  const [yearAgo, from, modernSince] = [to - 365 * DAY, to - 35 * DAY, to - 25 * DAY];
  const common = { gateway: GATEWAY, modernSince, personas };
  await addGateway(server.erawatch, GATEWAY, yearAgo, modernSince);
  await store(GATEWAY, history({ ...common, from: yearAgo, to: from, requests: requests / 4, seed: 2 }));
  await store(GATEWAY, history({ ...common, from, to, requests }));
  for (let seed = 2; seed <= GATEWAYS; seed++) {
    const gateway = `${GATEWAY}-${seed}`;
    await addGateway(server.erawatch, gateway, from, modernSince);
    await store(gateway, history({ gateway, from, to, requests: requests / 1000, modernSince, personas: FLEET, seed }));
  }
  await pool().query("ANALYZE");
}

export async function benchLarge(server: Server, to: number, requests: number): Promise<void> {
  await loadLarge(server, to, requests);
  await benchCalls("5,000 clients, 50,000 callers, 50 gateways and a year", server, GATEWAY, to);
}
