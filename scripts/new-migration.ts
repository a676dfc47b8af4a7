import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { schemaDiff } from "./schema-diff";
import { scratchDatabase } from "./scratch-database";

const name = process.argv[2];
if (!name || !/^\w+$/.test(name)) throw new Error("Usage: npm run migration -- name_of_change");

const database = await scratchDatabase();
const script = await schemaDiff(database.url).finally(database.stop);
if (script === undefined) {
  console.log("The migrations already match prisma/schema.");
} else {
  const number = readdirSync("prisma/migrations").filter((entry) => /^\d/.test(entry)).length + 1;
  const folder = `prisma/migrations/${String(number).padStart(4, "0")}_${name}`;
  mkdirSync(folder);
  writeFileSync(`${folder}/migration.sql`, script);
  console.log(`Wrote ${folder}/migration.sql`);
}
