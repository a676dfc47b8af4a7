import { expect, test } from "vitest";
import { senderOf } from "./security-headers";

test.each([
  [0, "forged", "socket"],
  [1, "forged, client", "client"],
  [2, "forged, client, edge", "client"],
  [2, "client", "client"],
  [1, undefined, "socket"],
])("behind %i proxies, the sender of %s is %s", (proxies, forwarded, sender) => {
  const request = { headers: { "x-forwarded-for": forwarded }, socket: { remoteAddress: "socket" } };
  expect(senderOf(request, proxies)).toBe(sender);
});
