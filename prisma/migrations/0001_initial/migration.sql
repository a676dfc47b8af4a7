-- CreateEnum
CREATE TYPE "Role" AS ENUM ('viewer', 'operator', 'approver', 'admin');

-- CreateEnum
CREATE TYPE "TokenScope" AS ENUM ('full', 'read', 'ingest');

-- CreateEnum
CREATE TYPE "ChannelKind" AS ENUM ('slack', 'webhook');

-- CreateEnum
CREATE TYPE "DeliveryState" AS ENUM ('pending', 'delivered', 'failed');

-- CreateEnum
CREATE TYPE "ChangeState" AS ENUM ('proposed', 'approved', 'scheduled', 'applying', 'handedOver', 'watching', 'done', 'failed', 'rejected', 'cancelled', 'stale');

-- CreateEnum
CREATE TYPE "Driver" AS ENUM ('manual', 'agentcore');

-- CreateEnum
CREATE TYPE "Manager" AS ENUM ('erawatch', 'terraform', 'cloudformation');

-- CreateEnum
CREATE TYPE "RevisionOrigin" AS ENUM ('declared', 'connected', 'change', 'drift');

-- CreateTable
CREATE TABLE "app_user" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "email_verified" BOOLEAN NOT NULL DEFAULT false,
    "image" TEXT,
    "role" "Role" NOT NULL DEFAULT 'viewer',
    "disabled" BOOLEAN NOT NULL DEFAULT false,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "app_user_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "session" (
    "id" TEXT NOT NULL,
    "token" TEXT NOT NULL,
    "user_id" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,
    "ip_address" TEXT,
    "user_agent" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "session_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "account" (
    "id" TEXT NOT NULL,
    "account_id" TEXT NOT NULL,
    "provider_id" TEXT NOT NULL,
    "user_id" TEXT NOT NULL,
    "password" TEXT,
    "access_token" TEXT,
    "refresh_token" TEXT,
    "id_token" TEXT,
    "access_token_expires_at" TIMESTAMPTZ(3),
    "refresh_token_expires_at" TIMESTAMPTZ(3),
    "scope" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "account_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "verification" (
    "id" TEXT NOT NULL,
    "identifier" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "verification_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "invitation" (
    "id" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "role" "Role" NOT NULL,
    "is_setup" BOOLEAN NOT NULL,
    "user_id" TEXT,
    "made_by_id" TEXT NOT NULL,
    "made_by" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "invitation_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "api_token" (
    "id" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "scope" "TokenScope" NOT NULL,
    "gateway_id" TEXT,
    "user_id" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,
    "last_used_at" TIMESTAMPTZ(3),

    CONSTRAINT "api_token_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "sign_in_attempts" (
    "key" TEXT NOT NULL,
    "count" INTEGER NOT NULL,
    "resets_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "sign_in_attempts_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "alert_monitor" (
    "gateway_key" INTEGER NOT NULL,
    "settings" JSONB NOT NULL DEFAULT '{}',
    "heard" JSONB NOT NULL DEFAULT '{}',
    "due_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "evaluated_at" TIMESTAMPTZ(3),

    CONSTRAINT "alert_monitor_pkey" PRIMARY KEY ("gateway_key")
);

-- CreateTable
CREATE TABLE "alert" (
    "id" SERIAL NOT NULL,
    "gateway_key" INTEGER NOT NULL,
    "kind" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "path" TEXT NOT NULL,
    "client_id" INTEGER,
    "opened_at" TIMESTAMPTZ(3) NOT NULL,
    "resolved_at" TIMESTAMPTZ(3),
    "acknowledged_by" TEXT,
    "silenced_until" TIMESTAMPTZ(3),
    "announced" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "alert_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "alert_channel" (
    "id" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "kind" "ChannelKind" NOT NULL,
    "url" TEXT NOT NULL,
    "secret" TEXT,
    "gateway_id" TEXT,

    CONSTRAINT "alert_channel_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "alert_delivery" (
    "id" SERIAL NOT NULL,
    "message_id" TEXT NOT NULL,
    "channel_id" INTEGER NOT NULL,
    "summary" TEXT NOT NULL,
    "body" TEXT NOT NULL,
    "state" "DeliveryState" NOT NULL DEFAULT 'pending',
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "outcome" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "due_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "alert_delivery_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "audit_entry" (
    "sequence" INTEGER NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "actor_id" TEXT NOT NULL,
    "actor_name" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "detail" TEXT NOT NULL,
    "previous_hash" TEXT NOT NULL,
    "hash" TEXT NOT NULL,

    CONSTRAINT "audit_entry_pkey" PRIMARY KEY ("sequence")
);

-- CreateTable
CREATE TABLE "signing_key" (
    "id" SERIAL NOT NULL,
    "public_key" TEXT NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "signing_key_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "change" (
    "id" SERIAL NOT NULL,
    "gateway_key" INTEGER NOT NULL,
    "state" "ChangeState" NOT NULL DEFAULT 'proposed',
    "edition" INTEGER NOT NULL DEFAULT 1,
    "before" TEXT[],
    "after" TEXT[],
    "reason" TEXT NOT NULL,
    "ticket" TEXT,
    "criteria" JSONB NOT NULL,
    "waivers" JSONB NOT NULL,
    "author_name" TEXT NOT NULL,
    "author_ids" TEXT[],
    "is_undo" BOOLEAN NOT NULL DEFAULT false,
    "approval" JSONB,
    "apply_at" TIMESTAMPTZ(3),
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "snapshot" JSONB,
    "sent_at" TIMESTAMPTZ(3),
    "accepted" BOOLEAN NOT NULL DEFAULT false,
    "applied_at" TIMESTAMPTZ(3),
    "watch" JSONB,
    "probe" JSONB,
    "note" TEXT,
    "alarm" TEXT[],
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "change_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "declaration" (
    "id" SERIAL NOT NULL,
    "client_id" INTEGER NOT NULL,
    "caller" TEXT,
    "gateway_key" INTEGER,
    "sdk" TEXT,
    "cadence" TEXT,

    CONSTRAINT "declaration_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "client" (
    "id" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "caller" TEXT,
    "owner" TEXT,
    "labels" JSONB NOT NULL DEFAULT '{}',
    "expected_version" TEXT,
    "fallback_reason" TEXT,
    "fallback_review_at" TIMESTAMPTZ(3),
    "merged_into_id" INTEGER,
    "seen_first_on" INTEGER,

    CONSTRAINT "client_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "identity" (
    "name" TEXT NOT NULL,
    "caller" TEXT NOT NULL,
    "split_by_caller" BOOLEAN NOT NULL DEFAULT false,
    "client_id" INTEGER NOT NULL,

    CONSTRAINT "identity_pkey" PRIMARY KEY ("name","caller")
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

-- CreateTable
CREATE TABLE "gateway" (
    "id" TEXT NOT NULL,
    "key" SERIAL NOT NULL,
    "driver" "Driver" NOT NULL DEFAULT 'manual',
    "region" TEXT,
    "role_arn" TEXT,
    "write_role_arn" TEXT,
    "writes_allowed" BOOLEAN NOT NULL DEFAULT false,
    "managed_by" "Manager" NOT NULL DEFAULT 'erawatch',
    "quiet_hours" INTEGER NOT NULL DEFAULT 6,
    "retire_by" TIMESTAMPTZ(3),
    "checked_at" TIMESTAMPTZ(3),
    "check_failure" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "gateway_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "revision" (
    "id" SERIAL NOT NULL,
    "gateway_key" INTEGER NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL,
    "supported_versions" TEXT[],
    "origin" "RevisionOrigin" NOT NULL,
    "recorded_by" TEXT NOT NULL,
    "change_id" INTEGER,

    CONSTRAINT "revision_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "gateway_update" (
    "gateway_id" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "by" TEXT NOT NULL,

    CONSTRAINT "gateway_update_pkey" PRIMARY KEY ("gateway_id","at","by")
);

-- CreateTable
CREATE TABLE "upload" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "uploaded_by" TEXT NOT NULL,
    "started_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "finished_at" TIMESTAMPTZ(3),
    "receipt" JSONB,
    "failure" TEXT,

    CONSTRAINT "upload_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "log_source" (
    "id" SERIAL NOT NULL,
    "gateway_key" INTEGER NOT NULL,
    "kind" TEXT NOT NULL,
    "log_group" TEXT,
    "s3_url" TEXT,
    "starts_at" TIMESTAMPTZ(3) NOT NULL,
    "cursor" TIMESTAMPTZ(3) NOT NULL,
    "first_record_at" TIMESTAMPTZ(3),
    "vouches_from" TIMESTAMPTZ(3),
    "swept_at" TIMESTAMPTZ(3),
    "due_at" TIMESTAMPTZ(3) NOT NULL,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "failure" TEXT,
    "last_problem" TEXT,

    CONSTRAINT "log_source_pkey" PRIMARY KEY ("id")
);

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

-- CreateTable
CREATE TABLE "coverage" (
    "gateway_key" INTEGER NOT NULL,
    "voucher" TEXT NOT NULL,
    "from" TIMESTAMPTZ(3) NOT NULL,
    "to" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "coverage_pkey" PRIMARY KEY ("gateway_key","voucher")
);

-- CreateTable
CREATE TABLE "outbox" (
    "id" BIGSERIAL NOT NULL,
    "gateway_key" INTEGER NOT NULL,
    "event" JSONB NOT NULL,
    "due_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "outbox_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "horizon" (
    "gateway_key" INTEGER NOT NULL,
    "frozen_before" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "horizon_pkey" PRIMARY KEY ("gateway_key")
);

-- CreateTable
CREATE TABLE "block" (
    "id" BIGSERIAL NOT NULL,
    "gateway_key" INTEGER NOT NULL,
    "hour" TIMESTAMPTZ(3) NOT NULL,
    "folded" BOOLEAN NOT NULL,
    "size" INTEGER NOT NULL,
    "first_at" TIMESTAMPTZ(3) NOT NULL,
    "last_at" TIMESTAMPTZ(3) NOT NULL,
    "client_ids" INTEGER[],
    "request_ids" UUID[],
    "other_ids" TEXT[],
    "trace_ids" UUID[],
    "offsets" INTEGER[],
    "coarse" BOOLEAN[],
    "durations" INTEGER[],
    "sender_at" SMALLINT[],
    "senders" JSON NOT NULL,
    "facts_at" SMALLINT[],
    "facts" JSON NOT NULL,
    "attribution_at" SMALLINT[],
    "attributions" JSON NOT NULL,

    CONSTRAINT "block_pkey" PRIMARY KEY ("id")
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
    "folded_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "fringe" JSON NOT NULL,
    "handles" INTEGER[],
    "reaches" INTEGER[],
    "reach" INTEGER NOT NULL,

    CONSTRAINT "slice_pkey" PRIMARY KEY ("gateway_key","start")
);

-- CreateTable
CREATE TABLE "segment" (
    "gateway_key" INTEGER NOT NULL,
    "client_id" INTEGER NOT NULL,
    "connection_id" BIGINT NOT NULL,
    "slice" TIMESTAMPTZ(3) NOT NULL,
    "awaits_replica" BOOLEAN NOT NULL,
    "caller" TEXT,
    "token" TEXT,
    "session" TEXT,
    "name" TEXT,
    "build" TEXT,
    "eras" TEXT NOT NULL,
    "state" JSON NOT NULL,

    CONSTRAINT "segment_pkey" PRIMARY KEY ("gateway_key","connection_id","slice")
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

-- CreateTable
CREATE TABLE "finding" (
    "gateway_key" INTEGER NOT NULL,
    "connection_id" BIGINT NOT NULL,
    "kind" TEXT NOT NULL,
    "cause" TEXT NOT NULL,
    "opened_at" TIMESTAMPTZ(3) NOT NULL,
    "client_id" INTEGER NOT NULL,
    "caller" TEXT NOT NULL,
    "build" TEXT NOT NULL,
    "blocked_at" TIMESTAMPTZ(3),
    "answered" TEXT,
    "handshakes" INTEGER,

    CONSTRAINT "finding_pkey" PRIMARY KEY ("gateway_key","connection_id","kind")
);

-- CreateTable
CREATE TABLE "served_sign" (
    "gateway_key" INTEGER NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "version" TEXT NOT NULL,
    "served" BOOLEAN NOT NULL,

    CONSTRAINT "served_sign_pkey" PRIMARY KEY ("gateway_key","at","version")
);

-- CreateTable
CREATE TABLE "rollup" (
    "gateway_key" INTEGER NOT NULL,
    "dimension" TEXT NOT NULL,
    "seconds" INTEGER NOT NULL,
    "start" TIMESTAMPTZ(3) NOT NULL,
    "cells" JSON NOT NULL,

    CONSTRAINT "rollup_pkey" PRIMARY KEY ("gateway_key","dimension","seconds","start")
);

-- CreateTable
CREATE TABLE "first_use" (
    "gateway_key" INTEGER NOT NULL,
    "day" TIMESTAMPTZ(3) NOT NULL,
    "client_id" INTEGER NOT NULL,
    "caller" TEXT NOT NULL,
    "build" TEXT NOT NULL,
    "version" TEXT NOT NULL,
    "working" BOOLEAN NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "first_use_pkey" PRIMARY KEY ("gateway_key","client_id","caller","build","version","working","day")
);

-- CreateIndex
CREATE UNIQUE INDEX "app_user_email_key" ON "app_user"("email");

-- CreateIndex
CREATE UNIQUE INDEX "session_token_key" ON "session"("token");

-- CreateIndex
CREATE INDEX "session_user_id_idx" ON "session"("user_id");

-- CreateIndex
CREATE INDEX "account_user_id_idx" ON "account"("user_id");

-- CreateIndex
CREATE UNIQUE INDEX "account_provider_id_account_id_key" ON "account"("provider_id", "account_id");

-- CreateIndex
CREATE INDEX "verification_identifier_idx" ON "verification"("identifier");

-- CreateIndex
CREATE UNIQUE INDEX "invitation_hash_key" ON "invitation"("hash");

-- CreateIndex
CREATE UNIQUE INDEX "api_token_hash_key" ON "api_token"("hash");

-- CreateIndex
CREATE INDEX "sign_in_attempts_resets_at_idx" ON "sign_in_attempts"("resets_at");

-- CreateIndex
CREATE INDEX "alert_gateway_key_resolved_at_idx" ON "alert"("gateway_key", "resolved_at");

-- CreateIndex
CREATE INDEX "alert_delivery_state_channel_id_id_idx" ON "alert_delivery"("state", "channel_id", "id");

-- CreateIndex
CREATE INDEX "audit_entry_subject_idx" ON "audit_entry"("subject");

-- CreateIndex
CREATE INDEX "change_gateway_key_state_idx" ON "change"("gateway_key", "state");

-- CreateIndex
CREATE INDEX "client_seen_first_on_idx" ON "client"("seen_first_on");

-- CreateIndex
CREATE INDEX "identity_client_id_idx" ON "identity"("client_id");

-- CreateIndex
CREATE UNIQUE INDEX "evidence_run_supersedes_id_key" ON "evidence_run"("supersedes_id");

-- CreateIndex
CREATE INDEX "evidence_run_identity_name_identity_caller_idx" ON "evidence_run"("identity_name", "identity_caller");

-- CreateIndex
CREATE INDEX "evidence_run_gateway_key_idx" ON "evidence_run"("gateway_key");

-- CreateIndex
CREATE UNIQUE INDEX "client_test_secret_key" ON "client_test"("secret");

-- CreateIndex
CREATE UNIQUE INDEX "gateway_key_key" ON "gateway"("key");

-- CreateIndex
CREATE UNIQUE INDEX "revision_gateway_key_since_key" ON "revision"("gateway_key", "since");

-- CreateIndex
CREATE INDEX "upload_started_at_idx" ON "upload"("started_at");

-- CreateIndex
CREATE UNIQUE INDEX "log_source_gateway_key_log_group_key" ON "log_source"("gateway_key", "log_group");

-- CreateIndex
CREATE UNIQUE INDEX "log_source_gateway_key_s3_url_key" ON "log_source"("gateway_key", "s3_url");

-- CreateIndex
CREATE INDEX "outbox_gateway_key_idx" ON "outbox"("gateway_key");

-- CreateIndex
CREATE INDEX "block_gateway_key_first_at_idx" ON "block"("gateway_key", "first_at");

-- CreateIndex
CREATE INDEX "block_filter_gateway_key_idx" ON "block_filter"("gateway_key");

-- CreateIndex
CREATE INDEX "segment_gateway_key_slice_idx" ON "segment"("gateway_key", "slice");

-- CreateIndex
CREATE INDEX "segment_gateway_key_caller_connection_id_idx" ON "segment"("gateway_key", "caller", "connection_id");

-- CreateIndex
CREATE INDEX "connection_hour_client_id_gateway_key_hour_connection_id_idx" ON "connection_hour"("client_id", "gateway_key", "hour", "connection_id");

-- CreateIndex
CREATE INDEX "finding_gateway_key_opened_at_idx" ON "finding"("gateway_key", "opened_at");

-- CreateIndex
CREATE INDEX "finding_gateway_key_blocked_at_idx" ON "finding"("gateway_key", "blocked_at");

-- CreateIndex
CREATE INDEX "finding_client_id_gateway_key_kind_connection_id_idx" ON "finding"("client_id", "gateway_key", "kind", "connection_id");

-- CreateIndex
CREATE INDEX "served_sign_gateway_key_version_served_at_idx" ON "served_sign"("gateway_key", "version", "served", "at");

-- CreateIndex
CREATE INDEX "first_use_gateway_key_caller_idx" ON "first_use"("gateway_key", "caller");

-- AddForeignKey
ALTER TABLE "session" ADD CONSTRAINT "session_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "app_user"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "account" ADD CONSTRAINT "account_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "app_user"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "api_token" ADD CONSTRAINT "api_token_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "app_user"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "alert_delivery" ADD CONSTRAINT "alert_delivery_channel_id_fkey" FOREIGN KEY ("channel_id") REFERENCES "alert_channel"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "change" ADD CONSTRAINT "change_gateway_key_fkey" FOREIGN KEY ("gateway_key") REFERENCES "gateway"("key") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "declaration" ADD CONSTRAINT "declaration_client_id_fkey" FOREIGN KEY ("client_id") REFERENCES "client"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "declaration" ADD CONSTRAINT "declaration_gateway_key_fkey" FOREIGN KEY ("gateway_key") REFERENCES "gateway"("key") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "identity" ADD CONSTRAINT "identity_client_id_fkey" FOREIGN KEY ("client_id") REFERENCES "client"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "evidence_run" ADD CONSTRAINT "evidence_run_supersedes_id_fkey" FOREIGN KEY ("supersedes_id") REFERENCES "evidence_run"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "evidence_result" ADD CONSTRAINT "evidence_result_run_id_fkey" FOREIGN KEY ("run_id") REFERENCES "evidence_run"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "attachment" ADD CONSTRAINT "attachment_run_id_fkey" FOREIGN KEY ("run_id") REFERENCES "evidence_run"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "attachment" ADD CONSTRAINT "attachment_sha256_fkey" FOREIGN KEY ("sha256") REFERENCES "attached_file"("sha256") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "revision" ADD CONSTRAINT "revision_gateway_key_fkey" FOREIGN KEY ("gateway_key") REFERENCES "gateway"("key") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "revision" ADD CONSTRAINT "revision_change_id_fkey" FOREIGN KEY ("change_id") REFERENCES "change"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "log_source" ADD CONSTRAINT "log_source_gateway_key_fkey" FOREIGN KEY ("gateway_key") REFERENCES "gateway"("key") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "polled_object" ADD CONSTRAINT "polled_object_source_id_fkey" FOREIGN KEY ("source_id") REFERENCES "log_source"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "block_filter" ADD CONSTRAINT "block_filter_block_id_fkey" FOREIGN KEY ("block_id") REFERENCES "block"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- What Prisma's schema cannot express.

CREATE INDEX "segment_token" ON "segment" ("gateway_key", "token", "connection_id") WHERE "token" IS NOT NULL;
CREATE INDEX "segment_session" ON "segment" ("gateway_key", "session", "connection_id") WHERE "session" IS NOT NULL;

-- Ids are random, so trying to compress them only costs time.
ALTER TABLE "block" ALTER "request_ids" SET STORAGE EXTERNAL, ALTER "trace_ids" SET STORAGE EXTERNAL;

DO $$
BEGIN
  ALTER TABLE "block"
    ALTER "client_ids" SET COMPRESSION lz4, ALTER "other_ids" SET COMPRESSION lz4, ALTER "offsets" SET COMPRESSION lz4,
    ALTER "coarse" SET COMPRESSION lz4, ALTER "durations" SET COMPRESSION lz4, ALTER "sender_at" SET COMPRESSION lz4,
    ALTER "senders" SET COMPRESSION lz4, ALTER "facts_at" SET COMPRESSION lz4, ALTER "facts" SET COMPRESSION lz4,
    ALTER "attribution_at" SET COMPRESSION lz4, ALTER "attributions" SET COMPRESSION lz4;
  ALTER TABLE "rollup" ALTER "cells" SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
  RAISE NOTICE 'This server has no lz4, and uses its default compression.';
END $$;

CREATE FUNCTION notify_outbox() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NOTIFY erawatch_outbox;
  RETURN NULL;
END $$;
CREATE TRIGGER "outbox_notify" AFTER INSERT ON "outbox" FOR EACH STATEMENT EXECUTE FUNCTION notify_outbox();

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;
END $$;
CREATE TRIGGER "audit_entry_append_only" BEFORE UPDATE OR DELETE OR TRUNCATE ON "audit_entry"
  FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

CREATE UNIQUE INDEX "alert_opens_once" ON "alert"("gateway_key", "kind", "subject") WHERE "resolved_at" IS NULL;

CREATE TRIGGER "evidence_run_append_only" BEFORE UPDATE OR DELETE OR TRUNCATE ON "evidence_run"
  FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER "evidence_result_append_only" BEFORE UPDATE OR DELETE OR TRUNCATE ON "evidence_result"
  FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER "attachment_append_only" BEFORE UPDATE OR DELETE OR TRUNCATE ON "attachment"
  FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER "attached_file_append_only" BEFORE UPDATE OR DELETE OR TRUNCATE ON "attached_file"
  FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

CREATE INDEX "block_unfolded" ON "block" ("gateway_key") WHERE NOT "folded";
CREATE INDEX "segment_awaiting" ON "segment" ("gateway_key", coalesce("token", "caller"), "connection_id") WHERE "awaits_replica";

-- A search by id tests every filter, so each stays in its row.
ALTER TABLE "block_filter" ALTER "bits" SET STORAGE PLAIN;

-- One row per request, for anyone with SQL.
CREATE VIEW "request" AS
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
JOIN "client" c ON c."id" = (a."value"->>'clientId')::int
WHERE b."folded";
