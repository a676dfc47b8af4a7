-- DropIndex
DROP INDEX "block_gateway_key_hour_idx";

-- DropIndex
DROP INDEX "first_use_client_id_gateway_key_idx";

-- DropIndex
DROP INDEX "segment_client_id_gateway_key_hour_idx";

-- DropIndex
DROP INDEX "segment_gateway_key_hour_idx";

-- AlterTable
ALTER TABLE "first_use" DROP CONSTRAINT "first_use_pkey",
ADD CONSTRAINT "first_use_pkey" PRIMARY KEY ("gateway_key", "client_id", "caller", "build", "version", "working", "day");

-- AlterTable
ALTER TABLE "rollup" DROP CONSTRAINT "rollup_pkey",
DROP COLUMN "hours",
ADD COLUMN     "seconds" INTEGER NOT NULL,
ADD CONSTRAINT "rollup_pkey" PRIMARY KEY ("gateway_key", "dimension", "seconds", "start");

-- AlterTable
ALTER TABLE "segment" DROP CONSTRAINT "segment_pkey",
DROP COLUMN "hour",
DROP COLUMN "leans_back",
DROP COLUMN "strays",
ADD COLUMN     "awaits_replica" BOOLEAN NOT NULL,
ADD COLUMN     "slice" TIMESTAMPTZ(3) NOT NULL,
ADD CONSTRAINT "segment_pkey" PRIMARY KEY ("gateway_key", "connection_id", "slice");

-- CreateTable
CREATE TABLE "horizon" (
    "gateway_key" INTEGER NOT NULL,
    "frozen_before" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "horizon_pkey" PRIMARY KEY ("gateway_key")
);

-- CreateTable
CREATE TABLE "block_filter" (
    "block_id" BIGINT NOT NULL,
    "gateway_key" INTEGER NOT NULL,
    "bits" BYTEA NOT NULL,

    CONSTRAINT "block_filter_pkey" PRIMARY KEY ("block_id")
);

-- CreateTable
CREATE TABLE "slice" (
    "gateway_key" INTEGER NOT NULL,
    "start" TIMESTAMPTZ(3) NOT NULL,
    "seconds" INTEGER NOT NULL,
    "size" INTEGER NOT NULL,
    "fringe" JSON NOT NULL,
    "handles" INTEGER[],
    "reaches" INTEGER[],
    "reach" INTEGER NOT NULL,

    CONSTRAINT "slice_pkey" PRIMARY KEY ("gateway_key","start")
);

-- CreateTable
CREATE TABLE "connection_hour" (
    "gateway_key" INTEGER NOT NULL,
    "client_id" INTEGER NOT NULL,
    "connection_id" BIGINT NOT NULL,
    "hour" TIMESTAMPTZ(3) NOT NULL,
    "requests" INTEGER NOT NULL,
    "calls" INTEGER NOT NULL,
    "last_offset" INTEGER NOT NULL,

    CONSTRAINT "connection_hour_pkey" PRIMARY KEY ("gateway_key","connection_id","hour")
);

-- CreateTable
CREATE TABLE "answer" (
    "key" BIGINT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "gateway_key" INTEGER NOT NULL,
    "version" TEXT NOT NULL,

    CONSTRAINT "answer_pkey" PRIMARY KEY ("key","gateway_key","version","at")
);

-- CreateIndex
CREATE INDEX "block_filter_gateway_key_idx" ON "block_filter"("gateway_key");

-- CreateIndex
CREATE INDEX "connection_hour_client_id_gateway_key_hour_connection_id_idx" ON "connection_hour"("client_id", "gateway_key", "hour", "connection_id");

-- CreateIndex
CREATE INDEX "block_gateway_key_first_at_idx" ON "block"("gateway_key", "first_at");

-- CreateIndex
CREATE INDEX "segment_gateway_key_slice_idx" ON "segment"("gateway_key", "slice");

-- CreateIndex
CREATE INDEX "served_sign_gateway_key_version_served_at_idx" ON "served_sign"("gateway_key", "version", "served", "at");

-- AddForeignKey
ALTER TABLE "block_filter" ADD CONSTRAINT "block_filter_block_id_fkey" FOREIGN KEY ("block_id") REFERENCES "block"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- What Prisma's schema cannot express.

CREATE INDEX "block_unfolded" ON "block" ("gateway_key") WHERE NOT "folded";
CREATE INDEX "segment_awaiting" ON "segment" ("gateway_key", coalesce("token", "caller"), "connection_id") WHERE "awaits_replica";

-- A search by id tests every filter, so each stays in its row.
ALTER TABLE "block_filter" ALTER "bits" SET STORAGE PLAIN;
