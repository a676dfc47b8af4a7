"use client";

import { useRouter, useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useWrite } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { buttonClass } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { Page } from "@/components/ui/page";
import { Empty } from "@/components/ui/states";
import { unique } from "@/lib/base/collections";
import { proposeChange } from "@/lib/changes/schemas";
import { isDated } from "@/lib/protocol/versions";
import { ProposalForm } from "./proposal-form";

export function ProposeScreen(): ReactNode {
  const { params, served, href } = useView();
  const search = useSearchParams();
  const router = useRouter();
  const write = useWrite(proposeChange);
  const settings = (
    <Link href={href("/settings")} className={buttonClass("primary")}>
      Connect it, or declare its list
    </Link>
  );
  return (
    <Page title="Propose a change" subtitle="Nothing is sent to the gateway until someone else approves it.">
      {served ? (
        <ProposalForm
          initialList={unique([...served, ...search.getAll("add").filter(isDated)]).filter(
            (version) => !search.getAll("remove").includes(version),
          )}
          write={write}
          onSubmit={(body) =>
            write.mutate({ params, body }, { onSuccess: ({ id }) => router.push(href(`/changes/${id}`)) })
          }
        />
      ) : (
        <Card>
          <Empty title="The list that this gateway serves is not on record" action={settings} />
        </Card>
      )}
    </Page>
  );
}
