import { ShieldAlert, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { ConfirmButton } from "@/components/api/confirm-button";
import { useRead } from "@/components/api/hooks";
import { useMay } from "@/components/shell/viewer";
import { Button, buttonClass } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Failure } from "@/components/ui/states";
import { Copyable } from "@/components/ui/text";
import { adoptSigningKey, checkAudit, getSigningKey } from "@/lib/audit/schemas";
import { formatCount, plural } from "@/lib/base/format";

export function ChainCard(): ReactNode {
  // It reads the whole log, so it runs only when asked.
  const { data, error, isFetching, refetch } = useRead(checkAudit, {}, { enabled: false });
  const mayAdminister = useMay("administer");
  const Icon = data?.brokenAt ? ShieldAlert : ShieldCheck;
  return (
    <Card>
      <div className="flex flex-wrap items-center gap-2">
        <Icon className={`mr-1 size-6 ${!data ? "text-muted" : data.brokenAt ? "text-bad" : "text-good"}`} />
        <div role="status" className="min-w-64 flex-1">
          <p className="font-semibold">
            {!data
              ? "Each entry holds the hash of the one before it."
              : data.brokenAt
                ? `The chain is broken at entry ${formatCount(data.brokenAt)}: it was altered or removed in the database.`
                : `The chain is intact: ${plural(data.entries, "entry", "entries")}.`}
          </p>
          <p className="text-muted">
            {data ? <Copyable text={data.head} /> : "The database refuses to update or delete entries."}
          </p>
        </div>
        {mayAdminister && (
          <ConfirmButton
            label="Adopt a key"
            question="Sign with this server's key from now on?"
            consequence="For a key that was lost or replaced. If the server has none, it makes one. Earlier bundles still need the earlier public key, which the audit log keeps."
            submit="Adopt it"
            call={adoptSigningKey}
            input={{}}
          />
        )}
        <a href={getSigningKey.path} className={buttonClass()}>
          Public key
        </a>
        <Button disabled={isFetching} onClick={() => refetch()}>
          {isFetching ? "Checking…" : "Check the chain"}
        </Button>
      </div>
      <Failure error={error} />
    </Card>
  );
}
