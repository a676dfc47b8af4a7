-- AlterTable
ALTER TABLE "alert_channel" DROP COLUMN "secret",
ADD COLUMN     "sealed" TEXT NOT NULL DEFAULT '';
ALTER TABLE "alert_channel" RENAME COLUMN "url" TO "host";

-- What Prisma's schema cannot express.

-- SQL has no key to encrypt with. A channel keeps its name and its deliveries, which say that it must be added again.
UPDATE alert_channel SET host = coalesce(substring(host FROM '//(?:[^/?#]*@)?([^/?#]*)'), '');
ALTER TABLE alert_channel ALTER COLUMN sealed DROP DEFAULT;
