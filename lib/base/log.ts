import pino, { type Logger } from "pino";

/** Only the message and stack of an error are logged: drivers attach the rows that they failed on. */
export const log: Logger = pino(
  {
    level: process.env.ERAWATCH_LOG_LEVEL ?? (process.stderr.isTTY ? "warn" : "info"),
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    serializers: { error: (error: unknown) => (error instanceof Error ? error.stack : String(error)) },
  },
  pino.destination({ dest: 2, sync: true }),
);
