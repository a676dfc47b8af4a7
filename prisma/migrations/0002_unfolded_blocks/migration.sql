-- CreateTable
CREATE TABLE "unfolded_block" (
    "id" BIGSERIAL NOT NULL,
    "gateway_key" INTEGER NOT NULL,
    "size" INTEGER NOT NULL,
    "first_at" TIMESTAMPTZ(3) NOT NULL,
    "last_at" TIMESTAMPTZ(3) NOT NULL,
    "columns" TEXT NOT NULL,

    CONSTRAINT "unfolded_block_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "unfolded_block_gateway_key_idx" ON "unfolded_block"("gateway_key");

-- What Prisma's schema cannot express.

-- It is mostly random ids, and is read once.
ALTER TABLE "unfolded_block" ALTER "columns" SET STORAGE EXTERNAL;

WITH "moved" AS (DELETE FROM "block" WHERE NOT "folded" RETURNING *)
INSERT INTO "unfolded_block" ("gateway_key", "size", "first_at", "last_at", "columns")
SELECT "gateway_key", "size", "first_at", "last_at", json_build_object(
  'requestIds', ARRAY(SELECT coalesce("uuid"::text, "other") FROM unnest("request_ids", "other_ids") ids("uuid", "other")),
  'times', ARRAY(SELECT extract(epoch FROM "hour")::bigint * 1000 + unnest("offsets")),
  'traceIds', replace(to_json("trace_ids")::text, '-', '')::json,
  'coarse', "coarse", 'durations', "durations",
  'senderAt', "sender_at", 'senders', "senders", 'factsAt', "facts_at", 'facts', "facts")
FROM "moved";

-- One row per request, for anyone with SQL.
CREATE OR REPLACE VIEW "request" AS
SELECT
  g."id" AS "gateway",
  b."hour",
  b."hour" + r."offset" * interval '1 millisecond' AS "time",
  coalesce(r."uuid"::text, r."other_id") AS "request_id",
  replace(r."trace_id"::text, '-', '') AS "trace_id",
  c."id" AS "client_id",
  c."name" AS "client",
  a."value"->>'build' AS "build",
  a."value"->>'caller' AS "caller",
  (a."value"->>'connectionId')::bigint AS "connection_id",
  coalesce(f."value"->>'method', f."value"->>'verb') AS "method",
  f."value"->>'tool' AS "tool",
  a."value"->>'version' AS "version",
  a."value"->>'basis' AS "basis",
  a."value"->>'role' = 'working' AS "working",
  (f."value"->>'status')::int AS "status",
  (f."value"->>'code')::int AS "code",
  a."value"->>'fault' AS "fault",
  r."duration" AS "duration_ms"
FROM "block" b
JOIN "gateway" g ON g."key" = b."gateway_key"
CROSS JOIN LATERAL (SELECT b."facts"::jsonb AS "facts", b."attributions"::jsonb AS "attributions" OFFSET 0) lists
CROSS JOIN LATERAL unnest(b."request_ids", b."other_ids", b."trace_ids", b."offsets", b."durations", b."facts_at", b."attribution_at")
  r("uuid", "other_id", "trace_id", "offset", "duration", "facts_at", "attribution_at")
CROSS JOIN LATERAL (SELECT lists."facts"->r."facts_at"::int AS "value") f
CROSS JOIN LATERAL (SELECT lists."attributions"->r."attribution_at"::int AS "value") a
JOIN "client" c ON c."id" = (a."value"->>'clientId')::int;

ALTER TABLE "block" DROP COLUMN "folded";
