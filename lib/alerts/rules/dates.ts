import { formatDay, plural } from "@/lib/base/format";
import { prisma } from "@/lib/base/prisma";
import { pool } from "@/lib/base/sql";
import { PENDING_STATES, waiverSchema } from "@/lib/changes/schemas";
import { clientsById } from "@/lib/clients/read.sql";
import { isLegacy } from "@/lib/protocol/versions";
import { buildsFirstSeen } from "@/lib/traffic/rollups/first-use.sql";
import { aboutChange } from "./changes";
import { about } from "./clients";
import type { Condition, Situation } from "./situation";

async function fallbacks({ gateway, now }: Situation): Promise<Condition[]> {
  const overdue = await prisma().client.findMany({
    where: { fallbackReviewAt: { lte: new Date(now) }, mergedIntoId: null },
    select: { id: true },
  });
  const seenHere = await buildsFirstSeen(
    pool(),
    gateway.key,
    overdue.map(({ id }) => id),
  );
  return [...(await clientsById(seenHere.map(({ clientId }) => clientId))).values()].flatMap((client) =>
    client.approvedFallback
      ? {
          ...about(client, "has an approved fallback that ran out"),
          text: `It was to be reviewed by ${formatDay(client.approvedFallback.reviewAt)}. Renew it or remove it.`,
        }
      : [],
  );
}

const waivers = ({ changes, now }: Situation): Condition[] =>
  changes
    .filter(({ state }) => PENDING_STATES.includes(state))
    .flatMap((change) => {
      const all = waiverSchema.array().parse(change.waivers);
      const overdue = all.filter(({ expiresAt }) => Date.parse(expiresAt) <= now).length;
      if (overdue === 0) return [];
      const text = "A waiver that has run out excuses nobody. Edit the change to renew it.";
      return { ...aboutChange(change, `has ${plural(overdue, "waiver")} that ran out`), text };
    });

function reviewDate({ gateway: { retireBy }, served, now }: Situation): Condition[] {
  if (retireBy === null || retireBy > now || served?.some(isLegacy) === false) return [];
  return [
    {
      subject: "retireBy",
      title: "The date to review legacy versions has passed",
      text: `It was ${formatDay(retireBy)}. Retire them, or set a new date in the gateway's settings.`,
      path: "/retirement",
    },
  ];
}

export const expired = async (situation: Situation): Promise<Condition[]> => [
  ...(await fallbacks(situation)),
  ...waivers(situation),
  ...reviewDate(situation),
];
