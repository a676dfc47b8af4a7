import { MINUTE } from "@/lib/base/time";
import { type Facts, mergeFields, mergeSightingsBy, type Sender, type Sighting } from "@/lib/traffic/sighting";

const MERGE_WITHIN = 15 * MINUTE;

type Fields = Facts | Sender;

/** One of a set of distinct senders or facts, reached by its keys and values. */
class Node {
  fields: Fields | undefined;
  /** Most nodes have one way on, which then takes no map. */
  private firstStep: unknown;
  private first: Node | undefined;
  private others: Map<unknown, Node> | undefined;

  after(step: unknown): Node {
    if (this.first === undefined) [this.firstStep, this.first] = [step, new Node()];
    if (step === this.firstStep) return this.first;
    this.others ??= new Map();
    return this.others.getOrInsertComputed(step, newNode);
  }
}
const newNode = (): Node => new Node();

/**
 * Lines of one request mostly stand together, so merging them while parsing leaves a quarter as much to store.
 * Requests are much alike: equal senders and facts become one object, and each pair of those is merged once.
 */
export class Merger {
  private readonly open = new Map<string, Sighting>();
  private readonly closed: Sighting[] = [];
  private readonly root = new Node();
  /** For each distinct object, what it makes with others. */
  private readonly merged = new Map<Fields, Map<Fields, Fields>>();

  /** Takes the sighting over. */
  add(sighting: Sighting): void {
    const earlier = this.open.get(sighting.requestId);
    if (earlier !== undefined && Math.abs(earlier.time - sighting.time) <= MERGE_WITHIN) {
      const merged = mergeSightingsBy(this.merge, earlier, sighting);
      if (merged !== earlier) this.open.set(sighting.requestId, merged);
      return;
    }
    sighting.sender = this.distinct(sighting.sender);
    sighting.facts = this.distinct(sighting.facts);
    if (earlier === undefined) this.open.set(sighting.requestId, sighting);
    else this.closed.push(sighting);
  }

  all(): Sighting[] {
    return [...this.open.values(), ...this.closed];
  }

  private readonly merge = <Kind extends Fields>(a: Kind, b: Kind): Kind => {
    if (a === b) return a;
    const withA = this.merged.getOrInsertComputed(a, () => new Map());
    let result = withA.get(b);
    if (result === undefined) {
      result = this.distinct(mergeFields(a, b));
      withA.set(b, result);
    }
    return result as Kind;
  };

  private distinct<Kind extends Fields>(fields: Kind): Kind {
    let node = this.root;
    for (const key in fields) {
      const value = fields[key];
      // No stored text holds a line break.
      if (value !== undefined) node = node.after(key).after(Array.isArray(value) ? value.join("\n") : value);
    }
    node.fields ??= fields;
    return node.fields as Kind;
  }
}
