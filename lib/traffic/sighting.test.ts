import * as fc from "fast-check";
import { expect, test } from "vitest";
import { mergeSightings as merge } from "./sighting";

const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
const sighting = fc
  .record({
    time: fc.integer({ min: 0, max: 2500 }),
    coarse: fc.boolean(),
    trace: fc.option(fc.tuple(fc.constantFrom("a", "b"), fc.constantFrom(true, undefined))),
    durationMs: fc.option(fc.nat(3)),
    sender: some({
      caller: fc.constantFrom("a", "b"),
      features: fc.subarray([..."abcdefghijklmnopqrstuvwxyz"], { maxLength: 16 }),
    }),
    sources: fc.nat(31),
    facts: some({
      header: fc.constantFrom("", "2025-11-25"),
      status: fc.constantFrom(200, 400),
      completed: fc.constant(true),
    }),
  })
  .map(({ trace, sources, facts, ...rest }) => ({
    ...rest,
    requestId: "r",
    traceId: trace?.[0] ?? null,
    facts: { ...facts, sources, tracedByGateway: trace?.[1] },
  }));

test("merging is commutative, associative and idempotent", async () => {
  await fc.assert(
    fc.asyncProperty(sighting, sighting, sighting, (a, b, c) => {
      expect(merge(a, b)).toEqual(merge(b, a));
      expect(merge(merge(a, b), c)).toEqual(merge(a, merge(b, c)));
      const merged = merge(a, b);
      expect(merge(merged, b)).toBe(merged);
    }),
    { numRuns: 2000 },
  );
});
