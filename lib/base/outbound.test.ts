import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "@/lib/simulator/listen";
import { guardedLookup, isRefusedAddress, post } from "./outbound";

const hostOf = (address) => new URL(`http://${address}/`).hostname;

test.each([
  "169.254.1.1",
  "0xa9fe0101",
  "2851995905",
  "0.0.0.0",
  "[fe80::1]",
  "[::ffff:169.254.1.1]",
  "[64:ff9b::169.254.1.1]",
  "[fd00:ec2::1]",
  "100.100.100.200",
])("%s is refused", (address) => expect(isRefusedAddress(hostOf(address))).toBe(true));

test.each(["10.1.2.3", "127.0.0.1", "[::1]", "[fd12::1]", "example.com"])("%s is allowed", (address) =>
  expect(isRefusedAddress(hostOf(address))).toBe(false),
);

// Looking up an address gives that address, without asking anyone.
test.each([true, false])("what a name resolves to is judged too; all addresses: %s", async (all) => {
  const errorFor = (host) => new Promise((resolve) => guardedLookup(host, { all }, resolve));
  expect((await errorFor("169.254.1.1")).message).toContain("link-local");
  expect(await errorFor("127.0.0.1")).toBeNull();
});

test("a redirect is not followed, and an answer has a limit", async () => {
  const paths = [];
  const server = await listen(0, async ({ url }) => {
    paths.push(new URL(url).pathname);
    return new Response("x".repeat(5000), { status: 307, headers: { location: "/elsewhere" } });
  });
  onTestFinished(server.stop);
  const { status, body } = await post(server.url, { headers: {}, body: "", timeout: 20_000, maxBytes: 1024 });
  expect(status).toBe(307);
  await expect(text(body)).rejects.toThrow("larger than 1 KiB");
  expect(paths).toEqual(["/"]);
});
