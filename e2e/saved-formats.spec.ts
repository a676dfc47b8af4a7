import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { checkAudit } from "@/lib/audit/schemas";
import { scratchDatabase } from "@/scripts/scratch-database";
import { expect, test } from "./kit";

const SAVED = join("e2e", "saved-formats");

// These files are never made again: a later version has to open them as they are.
for (const format of readdirSync(SAVED)) {
  const path = (name) => join(SAVED, format, name);
  const unpacked = (name) => gunzipSync(readFileSync(path(name))).toString();

  test(`a database and a bundle of format ${format} open whole`, async ({ install, request }) => {
    const database = await scratchDatabase(unpacked("database.sql.gz"));
    const erawatch = install({ DATABASE_URL: database.url });
    try {
      expect((await erawatch.run(["verify", path("bundle.zip"), "--key", path("public-key.pem")])).status).toBe(0);
      const { url } = await erawatch.start();
      for (const [question, answer] of Object.entries(JSON.parse(unpacked("answers.json.gz")))) {
        const reply = await fetch(url + question, { headers: { authorization: `Bearer ${erawatch.token}` } });
        if (typeof answer === "string") expect(await reply.text(), question).toBe(answer);
        else expect(await reply.json(), question).toMatchObject(answer);
      }
      expect((await erawatch.api(checkAudit, {})).brokenAt).toBeNull();
      const data = { email: "admin@example.com", password: "a long enough password" };
      expect((await request.post(`${url}/api/auth/sign-in/email`, { data, headers: { origin: url } })).status()).toBe(
        200,
      );
    } finally {
      await erawatch.stop();
      await database.stop();
    }
  });
}
