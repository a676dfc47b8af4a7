import { HOUR } from "@/lib/base/time";
import { INITIALIZE } from "@/lib/protocol/methods";
import { hash52 } from "../hash";
import { roleOf } from "../outcome";
import { keyOf, type Sighting } from "../sighting";

/** A handshake is disputed by another answer under its key this long before it. */
export const DISPUTE_LASTS: number = HOUR;

/** A handshake's answer, under the hash of its key. */
export interface Answer {
  key: number;
  version: string;
  at: number;
}

export function answerTo({ time, sender, facts }: Sighting): Answer | undefined {
  const key = keyOf(sender);
  if (facts.method !== INITIALIZE || key === undefined || facts.answered === undefined) return undefined;
  return roleOf(facts) === "negotiated" ? { key: hash52(key), version: facts.answered, at: time } : undefined;
}

export const answersIn = (requests: Sighting[]): Answer[] =>
  requests.map(answerTo).filter((answer) => answer !== undefined);

/** Keeps the latest two answers that differ under each key, which is enough to tell whether any differs from a given one. */
export class Answers {
  private readonly byKey = new Map<number, Answer[]>();

  constructor(earlier: Answer[]) {
    for (const answer of earlier) this.add(answer);
  }

  add(answer: Answer): void {
    const [latest = answer, ...earlier] = [...(this.byKey.get(answer.key) ?? []), answer].sort((a, b) => b.at - a.at);
    this.byKey.set(answer.key, [latest, ...earlier.filter(({ version }) => version !== latest.version).slice(0, 1)]);
  }

  dispute({ key, version, at }: Answer): boolean {
    return this.byKey.get(key)?.some((other) => other.version !== version && other.at > at - DISPUTE_LASTS) ?? false;
  }
}
