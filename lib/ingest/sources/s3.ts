import { type _Object, GetObjectCommand, ListObjectsV2Command, S3Client } from "@aws-sdk/client-s3";
import { chunks } from "@/lib/base/collections";
import { prisma } from "@/lib/base/prisma";
import { DAY, MINUTE, type Range } from "@/lib/base/time";
import { AwsFailure, clientsOf, needing } from "@/lib/gateways/aws/access";
import type { Bytes } from "../envelopes/decompress";
import type { Intake, Reader, Source } from "./reader";
import { isOneDay, mayMatter, periodOf } from "./s3-folders";

/** As far back as a verdict looks. */
const SWEEP = 35 * DAY;
const AT_ONCE = 8;
const LONGEST_DOWNLOAD = 15 * MINUTE;
const ARCHIVED = ["GLACIER", "DEEP_ARCHIVE"];
const PERMISSION = "s3:GetObject, or kms:Decrypt on the bucket's key,";

const clientFor = clientsOf((config) => new S3Client({ ...config, followRegionRedirects: true }));

function addressOf({ s3Url }: Source): { Bucket: string; Prefix: string } {
  const [, Bucket = "", Prefix = ""] = /^s3:\/\/([^/]+)\/?(.*)$/.exec(s3Url ?? "") ?? [];
  return { Bucket, Prefix };
}

/** Goes down folder by folder, so that years of logs cost no more to look through than the days that matter. */
async function* pagesUnder(source: Source, Prefix: string, range: Range): AsyncGenerator<_Object[]> {
  const { Bucket } = addressOf(source);
  const Delimiter = isOneDay(periodOf(Prefix)) ? undefined : "/";
  let ContinuationToken: string | undefined;
  do {
    const command = new ListObjectsV2Command({ Bucket, Prefix, Delimiter, ContinuationToken });
    const page = await needing("s3:ListBucket", clientFor(source.gateway).send(command));
    yield page.Contents ?? [];
    for (const { Prefix: folder } of page.CommonPrefixes ?? [])
      if (folder && mayMatter(folder, source.gateway.region, range)) yield* pagesUnder(source, folder, range);
    ContinuationToken = page.NextContinuationToken;
  } while (ContinuationToken);
}

async function* contentOf(source: Source, Key: string): AsyncGenerator<Uint8Array> {
  const command = new GetObjectCommand({ Bucket: addressOf(source).Bucket, Key });
  try {
    const { Body } = await clientFor(source.gateway).send(command, {
      abortSignal: AbortSignal.timeout(LONGEST_DOWNLOAD),
    });
    yield* Body as Bytes;
  } catch (error) {
    throw new AwsFailure(error, PERMISSION);
  }
}

/** An object that is refused at its first bytes must not keep its connection. */
function readObject(source: Source, key: string, intake: Intake): Promise<void> {
  const content = contentOf(source, key);
  return intake.read(content, key).finally(() => content.return(undefined));
}

async function readPage(source: Source, page: _Object[], range: Range, intake: Intake): Promise<void> {
  const sourceId = source.id;
  const listed = page.flatMap(({ Key: key = "", ETag: etag = "", Size, LastModified = new Date(), StorageClass }) => {
    const day = periodOf(key);
    const at = new Date(day?.from ?? LastModified);
    // Outside dated folders, an object belongs to the time when it was written.
    const isDue = day ? mayMatter(key, source.gateway.region, range) : +at >= range.from && +at <= range.to;
    return Size && isDue ? { key, etag, at, isArchived: ARCHIVED.includes(StorageClass ?? "") } : [];
  });
  if (listed.length === 0) return;
  const stored = await prisma().polledObject.findMany({
    where: { sourceId, key: { in: listed.map(({ key }) => key) } },
  });
  const known = new Set(stored.map(({ key, etag }) => `${etag} ${key}`));
  const fresh = listed.filter(({ key, etag }) => !known.has(`${etag} ${key}`));

  for (const objects of chunks(fresh, AT_ONCE)) {
    const outcomes = await Promise.allSettled(
      objects.map(({ key, isArchived }) =>
        isArchived ? intake.reject(`${key} is archived.`) : readObject(source, key, intake),
      ),
    );
    for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  }
  await intake.flush();
  await prisma().polledObject.createMany({ data: fresh.map(({ key, etag, at }) => ({ sourceId, key, etag, at })) });
}

/** Objects arrive late and in any order, so no key marks a place: each object that has been stored is noted. */
export const s3Reader: Reader = {
  stretch: DAY,
  readAgain: () => DAY,
  sweep: SWEEP,

  async read(source, range, intake) {
    for await (const page of pagesUnder(source, addressOf(source).Prefix, range))
      await readPage(source, page, range, intake);
    const outOfReach = new Date(source.cursor.getTime() - SWEEP - DAY);
    await prisma().polledObject.deleteMany({ where: { sourceId: source.id, at: { lt: outOfReach } } });
  },
};
