import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/states";
import { type Change, listChanges } from "@/lib/changes/schemas";

export const alarmInWords = ({ alarm }: Pick<Change, "alarm">): string =>
  `More than the version list differs since this update: ${alarm.join(", ")}. Restore these fields from the request that was sent.`;

/** What went wrong with the last change that reached the gateway, until another one does. */
export function Alarms(): ReactNode {
  const { params, href, gateway } = useView();
  const last = useRead(listChanges, { params }).data?.changes.find(
    ({ state, appliedAt }) => state === "failed" || appliedAt !== null,
  );
  const trouble = last?.alarm.length
    ? alarmInWords(last)
    : last?.state === "failed"
      ? last.note
      : last?.watch?.result === "failed" && `Its watch failed. ${last.watch.text}`;
  return (
    <>
      {last && trouble && (
        <Notice tone="bad">
          <Link href={href(`/changes/${last.id}`)} className="link">
            Change {last.id}
          </Link>
          : {trouble}
        </Notice>
      )}
      {gateway.checkFailure && (
        <Notice tone="warn">The gateway cannot be read, so drift goes unnoticed. {gateway.checkFailure}</Notice>
      )}
    </>
  );
}
