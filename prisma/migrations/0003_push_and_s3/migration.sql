-- AlterTable
ALTER TABLE "log_source" ADD COLUMN     "s3_url" TEXT,
ADD COLUMN     "swept_at" TIMESTAMPTZ(3),
ADD COLUMN     "vouches_from" TIMESTAMPTZ(3),
ALTER COLUMN "log_group" DROP NOT NULL;

-- CreateTable
CREATE TABLE "polled_object" (
    "source_id" INTEGER NOT NULL,
    "key" TEXT NOT NULL,
    "etag" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "polled_object_pkey" PRIMARY KEY ("source_id","key","etag")
);

-- CreateTable
CREATE TABLE "push_source" (
    "gateway_key" INTEGER NOT NULL,
    "via" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "last_at" TIMESTAMPTZ(3) NOT NULL,
    "last_problem" TEXT,
    "problem_at" TIMESTAMPTZ(3),

    CONSTRAINT "push_source_pkey" PRIMARY KEY ("gateway_key","via","name")
);

-- CreateTable
CREATE TABLE "source_settings" (
    "gateway_key" INTEGER NOT NULL,
    "mapping" JSONB,
    "untrusted_services" TEXT[] DEFAULT ARRAY[]::TEXT[],

    CONSTRAINT "source_settings_pkey" PRIMARY KEY ("gateway_key")
);

-- CreateIndex
CREATE UNIQUE INDEX "log_source_gateway_key_s3_url_key" ON "log_source"("gateway_key", "s3_url");

-- AddForeignKey
ALTER TABLE "polled_object" ADD CONSTRAINT "polled_object_source_id_fkey" FOREIGN KEY ("source_id") REFERENCES "log_source"("id") ON DELETE CASCADE ON UPDATE CASCADE;
