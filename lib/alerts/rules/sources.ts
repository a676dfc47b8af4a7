import { formatMinute } from "@/lib/base/format";
import { prisma } from "@/lib/base/prisma";
import { HOUR } from "@/lib/base/time";
import { SOURCE_KINDS, SOURCE_NAMES } from "@/lib/traffic/source-kinds";
import { type Condition, type Situation, WEEK } from "./situation";

/** Fewer may be someone uploading the latest logs by hand. */
const STEADY_HOURS = 3;
/** Fewer may be a hiccup at AWS. */
const FAILED_POLLS = 3;

function stopped({ heard, now, thresholds }: Situation): Condition[] {
  return SOURCE_NAMES.flatMap((name) => {
    const { last = 0, liveHours = 0 } = heard[name] ?? {};
    if (liveHours < STEADY_HOURS || now - last < thresholds.silentHours * HOUR || now - last > WEEK) return [];
    return {
      subject: name,
      title: `No records from ${SOURCE_KINDS[name].title}`,
      text: `The last is from ${formatMinute(last)} UTC. A gap in the data can turn a verdict to unknown.`,
      path: "/sources",
    };
  });
}

async function unreadable({ gateway }: Situation): Promise<Condition[]> {
  const failing = await prisma().logSource.findMany({
    where: { gatewayKey: gateway.key, failures: { gte: FAILED_POLLS } },
  });
  return failing.map(({ id, logGroup, s3Url, failure }) => ({
    subject: `poll:${id}`,
    title: `${logGroup ?? s3Url} cannot be read`,
    text: failure ?? "",
    path: "/sources",
  }));
}

export const silentSource = async (situation: Situation): Promise<Condition[]> => [
  ...stopped(situation),
  ...(await unreadable(situation)),
];
