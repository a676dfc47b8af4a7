import { itemAt, sum } from "@/lib/base/collections";
import { bucketsOf, DAY, HOUR, type Range, SECOND } from "@/lib/base/time";
import { ERROR_CODES, unsupportedVersion } from "@/lib/protocol/methods";
import { FIRST_MODERN_VERSION as MODERN } from "@/lib/protocol/versions";
import { PERSONAS, type Persona, type Release } from "./personas";
import type { Call } from "./records";
import { Script } from "./script";

export const LEGACY_VERSIONS: string[] = ["2025-03-26", "2025-06-18", "2025-11-25"];
const NEWEST_LEGACY = "2025-11-25";
const TOOLS = [
  "catalog___search",
  "catalog___get_item",
  "orders___status",
  "orders___cancel",
  "crm___find_customer",
  "stock___level",
];
const REQUESTS_PER_CONNECTION = 10.6;

export interface HistoryOptions extends Range {
  gateway: string;
  /** Roughly. */
  requests: number;
  /** When the gateway began to serve 2026-07-28, if it did. */
  modernSince?: number;
  personas?: Persona[];
  seed?: number;
}

/** Xorshift: the same seed gives the same history. */
class Dice {
  private serial = 0;

  constructor(private state: number) {}

  share(): number {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return (this.state >>> 0) / 2 ** 32;
  }

  below(limit: number): number {
    return Math.floor(this.share() * limit);
  }

  hex(): string {
    const words = [this.below(2 ** 32), this.below(2 ** 32), this.below(2 ** 32), this.serial++];
    return words.map((word) => word.toString(16).padStart(8, "0")).join("");
  }

  uuid(): string {
    return this.hex().replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  }
}

function converse(
  script: Script,
  { habit, speaks = NEWEST_LEGACY }: Release,
  servesModern: boolean,
  dice: Dice,
): Script {
  if (dice.share() < 0.004) return script.initialize(speaks).refusedWith(-32001, "Invalid Bearer token", 401);
  if (habit === "outdated") return script.initialize(speaks, NEWEST_LEGACY);

  const probes = habit === "auto" || habit === "pinned" || habit === "behindProxy";
  if (probes) script.discover();
  if (probes && !servesModern) script.refused(400, unsupportedVersion(MODERN, LEGACY_VERSIONS));
  else if (habit === "behindProxy") script.refusedWith(ERROR_CODES.headerMismatch, "Header mismatch");
  if (habit === "pinned" && !servesModern) return script;

  const isModern = probes && servesModern && habit !== "behindProxy";
  const header = isModern ? MODERN : habit === "headerless" ? undefined : speaks;
  if (!isModern) script.initialize(speaks).initialized(header);
  script.listTools(header);
  for (let calls = 2 + dice.below(13); calls > 0; calls--) {
    const tool = itemAt(TOOLS, Math.floor(dice.share() ** 2 * TOOLS.length));
    const luck = isModern ? dice.share() : 1;
    if (luck < 0.002)
      script.call(header, "orders___cancel").refusedWith(ERROR_CODES.missingCapability, "Missing capability");
    else if (luck < 0.005)
      script.call(header, tool).refusedWith(ERROR_CODES.headerMismatch, "Header mismatch").listTools(header);
    script.call(header, tool);
  }
  return script;
}

/** Made-up traffic, connection after connection. */
export function* history(options: HistoryOptions): Generator<Call> {
  const {
    gateway,
    from,
    to,
    requests,
    modernSince = Number.POSITIVE_INFINITY,
    personas = PERSONAS,
    seed = 1,
  } = options;
  const dice = new Dice(Math.imul(seed, 0x9e3779b9) | 1);
  const totalWeight = sum(personas.map(({ weight }) => weight));
  const hours = bucketsOf(options, HOUR);

  function* connection(persona: Persona, hour: number): Generator<Call> {
    const { users = 1 } = persona;
    const user = dice.below(users);
    let time = hour + dice.below(HOUR);
    const release = persona.release((time - from) / (to - from), user / users);
    const identity = { caller: users > 1 ? `${persona.caller}-${user + 1}` : persona.caller, tokenId: dice.uuid() };
    const { lines } = converse(new Script({ ...persona, build: release.build }), release, time >= modernSince, dice);
    if (time < from || time + lines.length * 20 * SECOND >= to) return;
    for (const [i, line] of lines.entries()) {
      const latency = 15 + dice.below(200);
      yield {
        ...line,
        gateway,
        time,
        latency,
        requestId: dice.uuid(),
        traceId: dice.hex(),
        identity: line.status === 401 ? undefined : identity,
      };
      time += latency + dice.below(i < 3 ? 100 : 19 * SECOND);
    }
  }

  let owed = 0;
  for (const hour of hours) {
    const busyness = 1 - 0.55 * Math.cos((2 * Math.PI * (hour % DAY)) / DAY);
    for (owed += (busyness * requests) / hours.length / REQUESTS_PER_CONNECTION; owed >= 1; owed--) {
      let roll = dice.share() * totalWeight;
      const persona = personas.find(({ weight = 0 }) => {
        roll -= weight;
        return roll < 0;
      });
      if (persona) yield* connection(persona, hour);
    }
    const isMonthlyRun = (itemAt(hours, hours.length - 1) - hour) % (30 * DAY) === 4 * DAY;
    for (const persona of personas) if (isMonthlyRun && persona.weight === undefined) yield* connection(persona, hour);
  }
}
