import { scratchDatabase } from "@/scripts/scratch-database";

export default async function setUp() {
  const database = await scratchDatabase();
  Object.assign(process.env, {
    DATABASE_URL: database.url,
    ERAWATCH_SESSION_SECRET: "s".repeat(40),
    ERAWATCH_SECRETS_KEY: "k".repeat(40),
    ERAWATCH_LOG_LEVEL: "error",
    // No test can reach AWS: those that need it point the SDK at a simulator.
    AWS_ENDPOINT_URL: "http://127.0.0.1:9",
    AWS_ACCESS_KEY_ID: "dummy",
    AWS_SECRET_ACCESS_KEY: "dummy",
    AWS_EC2_METADATA_DISABLED: "true",
  });
  return database.stop;
}
