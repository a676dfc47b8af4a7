-- AlterTable
ALTER TABLE "change" ADD COLUMN     "probe" JSONB;

-- CreateTable
CREATE TABLE "signing_key" (
    "id" SERIAL NOT NULL,
    "public_key" TEXT NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "signing_key_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "evidence_run" (
    "id" SERIAL NOT NULL,
    "gateway_key" INTEGER NOT NULL,
    "identity_name" TEXT,
    "identity_caller" TEXT,
    "build" TEXT,
    "version" TEXT NOT NULL,
    "path" TEXT NOT NULL,
    "way" TEXT NOT NULL,
    "note" TEXT,
    "links" TEXT[],
    "tested_at" TIMESTAMPTZ(3) NOT NULL,
    "recorded_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "recorded_by" TEXT NOT NULL,
    "supersedes_id" INTEGER,

    CONSTRAINT "evidence_run_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "evidence_result" (
    "run_id" INTEGER NOT NULL,
    "scenario" TEXT NOT NULL,
    "outcome" TEXT NOT NULL,
    "detail" TEXT NOT NULL,

    CONSTRAINT "evidence_result_pkey" PRIMARY KEY ("run_id","scenario")
);

-- CreateTable
CREATE TABLE "attachment" (
    "run_id" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "size" INTEGER NOT NULL,
    "sha256" TEXT NOT NULL,

    CONSTRAINT "attachment_pkey" PRIMARY KEY ("run_id","name")
);

-- CreateTable
CREATE TABLE "attached_file" (
    "sha256" TEXT NOT NULL,
    "content" BYTEA NOT NULL,

    CONSTRAINT "attached_file_pkey" PRIMARY KEY ("sha256")
);

-- CreateTable
CREATE TABLE "scenario" (
    "id" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "meaning" TEXT NOT NULL,

    CONSTRAINT "scenario_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "evidence_settings" (
    "gateway_key" INTEGER NOT NULL,
    "endpoint" TEXT,
    "safe_tool" JSONB,
    "required_of_gateway" TEXT[],
    "required_of_clients" TEXT[],

    CONSTRAINT "evidence_settings_pkey" PRIMARY KEY ("gateway_key")
);

-- CreateTable
CREATE TABLE "client_test" (
    "id" SERIAL NOT NULL,
    "gateway_key" INTEGER NOT NULL,
    "secret" TEXT,
    "supported_versions" TEXT[],
    "client_id" INTEGER,
    "opened_by_id" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,
    "turns" JSONB[],
    "run_ids" INTEGER[],

    CONSTRAINT "client_test_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "evidence_run_supersedes_id_key" ON "evidence_run"("supersedes_id");

-- CreateIndex
CREATE INDEX "evidence_run_identity_name_identity_caller_idx" ON "evidence_run"("identity_name", "identity_caller");

-- CreateIndex
CREATE INDEX "evidence_run_gateway_key_idx" ON "evidence_run"("gateway_key");

-- CreateIndex
CREATE UNIQUE INDEX "client_test_secret_key" ON "client_test"("secret");

-- AddForeignKey
ALTER TABLE "evidence_run" ADD CONSTRAINT "evidence_run_supersedes_id_fkey" FOREIGN KEY ("supersedes_id") REFERENCES "evidence_run"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "evidence_result" ADD CONSTRAINT "evidence_result_run_id_fkey" FOREIGN KEY ("run_id") REFERENCES "evidence_run"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "attachment" ADD CONSTRAINT "attachment_run_id_fkey" FOREIGN KEY ("run_id") REFERENCES "evidence_run"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "attachment" ADD CONSTRAINT "attachment_sha256_fkey" FOREIGN KEY ("sha256") REFERENCES "attached_file"("sha256") ON DELETE RESTRICT ON UPDATE CASCADE;
-- What Prisma's schema cannot express.

CREATE TRIGGER "evidence_run_append_only" BEFORE UPDATE OR DELETE OR TRUNCATE ON "evidence_run"
  FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER "evidence_result_append_only" BEFORE UPDATE OR DELETE OR TRUNCATE ON "evidence_result"
  FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER "attachment_append_only" BEFORE UPDATE OR DELETE OR TRUNCATE ON "attachment"
  FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER "attached_file_append_only" BEFORE UPDATE OR DELETE OR TRUNCATE ON "attached_file"
  FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
