import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { z } from "zod";
import { Refusal } from "./errors";

const groups = z
  .string()
  .default("")
  .transform((list) =>
    list
      .split(",")
      .map((name) => name.trim())
      .filter(Boolean),
  );

const secret = z.string().min(32, "needs 32 characters or more").optional();

const environment = z
  .object({
    PORT: z.coerce.number().int().min(0).max(65_535).default(3000),
    HOST: z.string().default("127.0.0.1"),
    DATABASE_URL: z.string().optional(),
    ERAWATCH_DATA_DIR: z
      .string()
      .default(() => envPaths("erawatch", { suffix: "" }).data)
      .transform((path) => resolve(path)),
    ERAWATCH_POSTGRES_BIN: z.string().optional(),
    ERAWATCH_BOOTSTRAP_TOKEN: secret,
    ERAWATCH_URL: z.url({ protocol: /^https?$/ }).optional(),
    ERAWATCH_TOKEN: z.string().optional(),
    ERAWATCH_LATE_RECORD_SECONDS: z.coerce.number().min(0).default(900),
    ERAWATCH_POLL_SECONDS: z.coerce.number().min(0.1).default(30),
    ERAWATCH_RETENTION_DAYS: z.coerce.number().int().min(1).optional(),
    ERAWATCH_SIGNING_KEY: z.string().optional(),
    ERAWATCH_SESSION_SECRET: secret,
    ERAWATCH_SECRETS_KEY: secret,
    ERAWATCH_PROXIES: z.coerce.number().int().min(0).optional(),
    ERAWATCH_OIDC_ISSUER: z
      .url()
      .regex(/^(https:|http:\/\/(localhost|127\.0\.0\.1)(:\d+)?(\/|$))/, "must be https, except on loopback")
      .optional(),
    ERAWATCH_OIDC_CLIENT_ID: z.string().optional(),
    ERAWATCH_OIDC_CLIENT_SECRET: z.string().optional(),
    ERAWATCH_OIDC_SCOPES: z.string().default("openid profile email"),
    ERAWATCH_OIDC_GROUPS_CLAIM: z.string().default("groups"),
    ERAWATCH_OIDC_TOKEN_DAYS: z.coerce.number().int().min(1).default(14),
    ERAWATCH_OIDC_VIEWER_GROUPS: groups,
    ERAWATCH_OIDC_OPERATOR_GROUPS: groups,
    ERAWATCH_OIDC_APPROVER_GROUPS: groups,
    ERAWATCH_OIDC_ADMIN_GROUPS: groups,
    // The server sets these for its own threads and for Next.
    ERAWATCH_HOME: z.string().default(() => process.cwd()),
    ERAWATCH_DATABASE_IS_VOLATILE: z.stringbool().default(false),
    ERAWATCH_DEMO_PASSWORD: z.string().optional(),
    ERAWATCH_LOCAL_TOKEN: z.string().optional(),
  })
  .refine((given) => !given.ERAWATCH_OIDC_ISSUER || given.ERAWATCH_OIDC_CLIENT_ID, {
    path: ["ERAWATCH_OIDC_CLIENT_ID"],
    error: "is needed with ERAWATCH_OIDC_ISSUER",
  });

export type Settings = z.infer<typeof environment>;

export function settings(): Settings {
  const given = Object.keys(environment.shape).map((name) => [name, process.env[name] || undefined]);
  const parsed = environment.safeParse(Object.fromEntries(given));
  if (parsed.success) return parsed.data;
  throw new Refusal("invalid", parsed.error.issues.map(({ path, message }) => `${path.join()}: ${message}`).join("\n"));
}

/** Where people reach this Erawatch, for links. */
export function publicUrl(): string {
  const { ERAWATCH_URL, HOST, PORT } = settings();
  return ERAWATCH_URL ? new URL(ERAWATCH_URL).origin : localUrl(HOST, PORT);
}

export function localUrl(host: string, port: number): string {
  return `http://${["0.0.0.0", "::"].includes(host) ? "127.0.0.1" : host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** A file that ships with Erawatch, such as a worker bundle or a migration. */
export const installedPath = (...parts: string[]): string => join(settings().ERAWATCH_HOME, ...parts);

export const INSTALL_HINT =
  "Install PostgreSQL 15 or later (apt install postgresql, or brew install postgresql@17), or set DATABASE_URL.";

/** PGlite does not sync to disk, so it may hold only what can be uploaded again. */
export function requireDurableDatabase(what: string): void {
  const { ERAWATCH_DATABASE_IS_VOLATILE, ERAWATCH_DEMO_PASSWORD } = settings();
  if (ERAWATCH_DATABASE_IS_VOLATILE && !ERAWATCH_DEMO_PASSWORD) {
    throw new Refusal(
      "conflict",
      `${what} needs a database that survives a power cut, and this one is PGlite. ${INSTALL_HINT} Then start with a new ERAWATCH_DATA_DIR.`,
    );
  }
}
