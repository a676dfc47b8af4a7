import { scratchDatabase } from "@/scripts/scratch-database";

export default async function setUp() {
  const database = await scratchDatabase();
  Object.assign(process.env, {
    DATABASE_URL: database.url,
    ERAWATCH_SESSION_SECRET: "s".repeat(40),
    ERAWATCH_LOG_LEVEL: "error",
  });
  return database.stop;
}
