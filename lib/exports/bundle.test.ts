import { generateKeyPairSync } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { parse } from "csv-parse/sync";
import { afterAll, beforeAll, expect, test } from "vitest";
import { fromBufferPromise } from "yauzl";
import { ZipFile } from "yazl";
import { adoptKey, publicKey } from "@/lib/audit/signing-key";
import { pool } from "@/lib/base/sql";
import { DAY, HOUR, iso } from "@/lib/base/time";
import { schedule } from "@/lib/changes/review";
import { recordRuns } from "@/lib/evidence/record";
import { MODERN, play, script, TESTER, V0326, V0618, V1125 } from "@/lib/testing/kit";
import { withSimulator } from "@/lib/testing/simulated";
import { bundleOfChange, bundleOfGateway } from "./bundle";
import { signedBytes } from "./dsse";
import { verifyBundle } from "./verify";

const world = withSimulator();
const folder = mkdtempSync(join(tmpdir(), "erawatch-bundle-"));
afterAll(() => rmSync(folder, { recursive: true }));

const HOSTILE = '=cmd|<script>alert("x")</script>';
const bytesOf = async (response) => Buffer.from(await (await response).arrayBuffer());

async function unzip(bytes) {
  const zip = await fromBufferPromise(bytes);
  const files = [];
  for await (const entry of zip.eachEntry())
    files.push([entry.fileName, await buffer(await zip.openReadStreamPromise(entry))]);
  return files;
}

function rezip(files) {
  const zip = new ZipFile();
  for (const [name, content] of files) zip.addBuffer(Buffer.from(content), name);
  zip.end();
  return buffer(zip.outputStream);
}

async function verify(bytes, key = pem) {
  writeFileSync(join(folder, "bundle.zip"), bytes);
  return verifyBundle(join(folder, "bundle.zip"), key);
}

let [gateway, other, change, pem, bundle, files] = [];
const textOf = (name, among = files) => among.find(([each]) => each === name)[1].toString();

beforeAll(async () => {
  process.env.ERAWATCH_DATA_DIR = folder;
  pem = await adoptKey(TESTER);
  [gateway, other] = [await world.gateway(), await world.gateway({ history: false })];
  await gateway.send(play(script(HOSTILE).initialize(V0618).call(V0618), { at: Date.now() - 2 * DAY, caller: "old" }));
  const [{ id }] = (await gateway.summary()).clients.filter(({ name }) => name === HOSTILE);
  const waivers = [{ key: `client:${id}`, reason: "Switched off", expiresAt: iso(Date.now() + DAY) }];
  change = await world.propose(gateway, [V0326, V1125, MODERN], { waivers });
  await schedule(world.operator, (await world.approve(change, world.admin, { override: true })).id);
  await world.until(gateway, change, "watching");
  const attachments = [{ name: "..", content: btoa("a log") }];
  const results = [{ scenario: "tool-call", outcome: "passed", detail: "" }];
  await recordRuns(TESTER, gateway.id, [
    { way: "form", client: id, build: "1.0.0", version: MODERN, results, attachments },
  ]);
  bundle = await bytesOf(bundleOfGateway(TESTER, gateway.id, { from: Date.now() - 3 * DAY }));
  files = await unzip(bundle);
});

test("a bundle verifies, also once it is packed again", async () => {
  for (const bytes of [bundle, await rezip(files)])
    expect(await verify(bytes)).toMatchObject({ intact: true, bundle: { gateway: gateway.id } });
  expect(await verify(await bytesOf(bundleOfChange(TESTER, change.id)))).toMatchObject({
    bundle: { change: change.id },
  });
});

test("it tells the change, the retirement and the evidence, and nothing of other gateways", () => {
  const report = textOf("report.html");
  for (const words of [
    "as an override",
    "Switched off",
    "<b>unsafe</b>",
    "No other field differed",
    "Partly tested",
    "<svg",
  ])
    expect(report).toContain(words);
  const [retired] = JSON.parse(textOf("data/retired.json"));
  expect(retired).toMatchObject({ version: V0618, acceptedSince: 0, vouchedShare: null });
  expect(Date.now() - Date.parse(retired.lastAcceptedAt)).toBeGreaterThan(47 * HOUR);
  expect(
    files.filter(([name]) => name.startsWith("evidence/")).map(([name, content]) => [name.split("/")[2], `${content}`]),
  ).toEqual([["1---", "a log"]]);
  expect(files.filter(([, content]) => content.includes(other.id))).toEqual([]);
});

test("text stays text in the report and in spreadsheets", () => {
  expect(textOf("report.html")).not.toContain("<script");
  const names = parse(textOf("data/clients.csv"), { bom: true, columns: true }).map((row) => row.Client);
  expect(names).toContain(`'${HOSTILE}`);
});

const editing = (name, edit) => () =>
  rezip(files.map(([each, content]) => [each, each === name ? edit(content.toString()) : content]));
const withPayload = (edit) => (text) => {
  const envelope = JSON.parse(text);
  return JSON.stringify({ ...envelope, payload: btoa(edit(atob(envelope.payload))) });
};

test.each([
  [
    "an edited report",
    editing("report.html", (text) => text.replace("Overridden", "Approved  ")),
    '"report.html" was edited',
  ],
  ["a dropped audit entry", editing("data/audit.jsonl", (text) => text.replace(/.*\n/, "")), "was edited"],
  [
    "reordered audit entries",
    editing("data/audit.jsonl", (text) => text.replace(/(.*\n)(.*\n)/, "$2$1")),
    "was edited",
  ],
  [
    "an edited manifest",
    editing(
      "manifest.dsse.json",
      withPayload((text) => text.replace("Tester", "Nobody")),
    ),
    "signature does not match",
  ],
  ["an added file", () => rezip([...files, ["notes.txt", "x"]]), '"notes.txt" was added'],
  ["a second file of one name", () => rezip([...files, ["report.html", "x"]]), "there twice"],
  ["a removed file", () => rezip(files.slice(1)), "was removed"],
  ["a removed manifest", () => rezip(files.slice(0, -1)), "is missing"],
  ["reordered files", () => rezip(files.toReversed()), "order"],
  [
    "a name that differs in its local header",
    () => Buffer.from(bundle.toString("latin1").replace("report.html", "rep0rt.html"), "latin1"),
    "disagree",
  ],
  ["a truncated file", () => bundle.subarray(0, -10), "no whole ZIP"],
  ["half a file", () => bundle.subarray(0, bundle.length / 2), "no whole ZIP"],
  ["appended bytes", () => Buffer.concat([bundle, Buffer.from("x")]), "no whole ZIP"],
  ["an empty file", () => "", "no whole ZIP"],
])("verify fails for %s", async (_, make, fault) => {
  expect(await verify(await make())).toEqual({ intact: false, fault: expect.stringContaining(fault) });
});

test("verify fails for another key", async () => {
  const key = generateKeyPairSync("ed25519").publicKey.export({ type: "spki", format: "pem" });
  expect(await verify(bundle, key)).toMatchObject({ intact: false });
  await expect(verify(bundle, "no key")).rejects.toThrow("no Ed25519 public key");
});

test("a log that was tampered with before the export does not verify, even where the entry is another gateway's", async () => {
  const tamper = (name) =>
    pool().query(`ALTER TABLE audit_entry DISABLE TRIGGER USER;
      UPDATE audit_entry SET actor_name = ${name} WHERE subject = 'gateway:${other.id}'; ALTER TABLE audit_entry ENABLE TRIGGER USER`);
  await tamper("actor_name || '!'");
  const bytes = await bytesOf(bundleOfGateway(TESTER, gateway.id, {})).finally(() => tamper("rtrim(actor_name, '!')"));
  expect((await verify(bytes)).fault).toContain("chain was broken");
  expect(textOf("report.html", await unzip(bytes))).toContain("hash chain is broken");
});

test("a process without the key on record does not sign", async () => {
  process.env.ERAWATCH_DATA_DIR = join(folder, "elsewhere");
  await expect(bundleOfGateway(TESTER, gateway.id, {})).rejects.toThrow("does not hold the signing key");
  expect(await publicKey()).toBe(pem);
  process.env.ERAWATCH_SIGNING_KEY = readFileSync(join(folder, "signing-key.pem"), "utf8");
  expect((await verify(await bytesOf(bundleOfGateway(TESTER, other.id, {})))).intact).toBe(true);
});

test("what is signed is encoded as in DSSE's test vector", () => {
  expect(signedBytes("http://example.com/HelloWorld", Buffer.from("hello world")).toString()).toBe(
    "DSSEv1 29 http://example.com/HelloWorld 11 hello world",
  );
});
