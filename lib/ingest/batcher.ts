import { BATCH_SIGHTINGS } from "@/lib/traffic/blocks/schemas";
import type { Sighting } from "@/lib/traffic/sighting";

/** Gathers sightings from any number of files into batches worth a transaction, and stores one while the next fills. */
export class Batcher {
  private waiting = new Map<string, Sighting[]>();
  private size = 0;
  private storing: Promise<void> = Promise.resolve();

  constructor(private readonly store: (gateway: string, sightings: Sighting[]) => Promise<unknown>) {}

  readonly keep = async (gateway: string, sightings: Sighting[]): Promise<void> => {
    for (const sighting of sightings) {
      this.waiting.getOrInsertComputed(gateway, () => []).push(sighting);
      if (++this.size >= BATCH_SIGHTINGS) await this.send();
    }
  };

  /** Returns once everything kept so far is stored. */
  async flush(): Promise<void> {
    await this.send();
    await this.storing;
  }

  private async send(): Promise<void> {
    const batch = this.waiting;
    this.waiting = new Map();
    this.size = 0;
    const earlier = this.storing;
    this.storing = earlier.then(async () => {
      for (const [gateway, sightings] of batch) await this.store(gateway, sightings);
    });
    // The next send or flush reports it.
    this.storing.catch(() => {});
    await earlier;
  }
}
