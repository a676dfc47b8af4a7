-- CreateEnum
CREATE TYPE "TokenScope" AS ENUM ('full', 'read', 'ingest');

-- AlterTable
ALTER TABLE "api_token" ADD COLUMN     "expires_at" TIMESTAMPTZ(3) NOT NULL,
ADD COLUMN     "gateway_id" TEXT,
ADD COLUMN     "last_used_at" TIMESTAMPTZ(3),
ADD COLUMN     "scope" "TokenScope" NOT NULL,
ALTER COLUMN "user_id" DROP NOT NULL;

-- AlterTable
ALTER TABLE "app_user" ADD COLUMN     "disabled" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "invitation" DROP CONSTRAINT "invitation_pkey",
ADD COLUMN     "id" TEXT NOT NULL,
ADD COLUMN     "made_by" TEXT NOT NULL,
ADD COLUMN     "made_by_id" TEXT NOT NULL,
ADD COLUMN     "user_id" TEXT,
ADD CONSTRAINT "invitation_pkey" PRIMARY KEY ("id");

-- CreateTable
CREATE TABLE "sign_in_attempts" (
    "key" TEXT NOT NULL,
    "count" INTEGER NOT NULL,
    "resets_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "sign_in_attempts_pkey" PRIMARY KEY ("key")
);

-- CreateIndex
CREATE INDEX "sign_in_attempts_resets_at_idx" ON "sign_in_attempts"("resets_at");

-- CreateIndex
CREATE UNIQUE INDEX "account_provider_id_account_id_key" ON "account"("provider_id", "account_id");

-- CreateIndex
CREATE UNIQUE INDEX "invitation_hash_key" ON "invitation"("hash");
