import { expect, test } from "vitest";
import { joinUsage } from "@/lib/traffic/rollups/dimensions";
import { healthOf } from "./health";
import { criteriaSchema } from "./schemas";

const cell = (count, refused) => ({
  clientId: 1,
  value: joinUsage("regular", "1.0"),
  kind: { version: "2025-11-25", basis: "header", role: "working", refused },
  count,
  first: 0,
  last: 0,
});
const stretch = ([refused, requests]) => ({ usage: [cell(refused, true), cell(requests - refused)], blocked: [] });

// Refused and all requests, before and after. A rise of one point is allowed.
test.each([
  { before: [0, 1000], after: [1, 4], isOver: false, result: null },
  { before: [150, 1000], after: [1, 4], isOver: false, result: null },
  { before: [0, 1000], after: [11, 40], isOver: false, result: "failed" },
  { before: [0, 1000], after: [11, 5000], isOver: false, result: null },
  { before: [0, 1000], after: [1, 4], isOver: true, result: "failed" },
  { before: [0, 1000], after: [9, 1000], isOver: true, result: "healthy" },
  { before: [150, 1000], after: [1, 1000], isOver: true, result: "healthy" },
])("$after after $before, over: $isOver, gives $result", ({ before, after, isOver, result }) => {
  const aftermath = {
    earlier: [cell(1)],
    before: stretch(before),
    after: stretch(after),
    waivedClientIds: new Set(),
    clients: new Map(),
    isOver,
  };
  expect(healthOf(aftermath, criteriaSchema.parse({})).result).toBe(result);
});
