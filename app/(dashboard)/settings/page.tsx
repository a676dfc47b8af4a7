import type { Metadata } from "next";
import { headers } from "next/headers";
import type { ReactNode } from "react";
import { SettingsScreen } from "@/components/access/settings-screen";
import { signedInUserId } from "@/lib/access/sessions";
import { isSsoOn } from "@/lib/access/sso/provider";
import { findUser } from "@/lib/access/users";

export const metadata: Metadata = { title: "Settings" };

export default async function SettingsPage(): Promise<ReactNode> {
  const userId = isSsoOn() ? await signedInUserId(await headers()) : undefined;
  return <SettingsScreen canLinkSso={userId !== undefined && (await findUser(userId)).issuer === null} />;
}
