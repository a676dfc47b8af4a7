"use client";

import type { ReactNode } from "react";
import { ChannelsCard } from "@/components/alerts/channels-card";
import { DeliveriesCard } from "@/components/alerts/deliveries-card";
import { useMay } from "@/components/shell/viewer";
import { Page } from "@/components/ui/page";
import { getOpenApi } from "@/lib/http/schemas";
import { InvitationsCard } from "./invitations-card";
import { LinkSsoCard } from "./link-sso-card";
import { PeopleCard } from "./people-card";
import { TokensCard } from "./tokens-card";

export function SettingsScreen({ canLinkSso }: { canLinkSso: boolean }): ReactNode {
  const isAdmin = useMay("administer");
  return (
    <Page
      title="Settings"
      actions={
        <a href={getOpenApi.path} className="link">
          OpenAPI document
        </a>
      }
    >
      {canLinkSso && <LinkSsoCard />}
      <TokensCard />
      {isAdmin && (
        <>
          <PeopleCard />
          <InvitationsCard />
          <ChannelsCard />
          <DeliveriesCard />
        </>
      )}
    </Page>
  );
}
