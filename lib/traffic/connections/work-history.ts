/** The first working call of one client's caller with one build on one version. */
export interface FirstWork {
  build: string;
  version: string;
  at: number;
  buildFirstSeenAt: number;
}

/** What one client's caller has worked on, arranged so that a question does not go through all its builds. */
export class WorkHistory {
  private readonly firstAt = new Map<string, number>();
  /** Per version, in order of time: each work whose build was first seen earlier than that of all before it. */
  private readonly pioneers = new Map<string, FirstWork[]>();

  constructor(works: FirstWork[]) {
    for (const work of works.toSorted((a, b) => a.at - b.at)) {
      this.firstAt.set(`${work.version}\n${work.build}`, work.at);
      const pioneers = this.pioneers.getOrInsertComputed(work.version, () => []);
      if (work.buildFirstSeenAt < (pioneers.at(-1)?.buildFirstSeenAt ?? Number.POSITIVE_INFINITY)) pioneers.push(work);
    }
  }

  /** Whether it worked on that version before then, with this build or one that was first seen earlier. */
  workedOn(version: string, before: number, build: string, buildFirstSeenAt: number): boolean {
    if ((this.firstAt.get(`${version}\n${build}`) ?? before) < before) return true;
    return (
      this.pioneers.get(version)?.some((work) => work.at < before && work.buildFirstSeenAt < buildFirstSeenAt) ?? false
    );
  }
}
