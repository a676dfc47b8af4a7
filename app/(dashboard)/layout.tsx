import type { ReactNode } from "react";
import { SignInScreen } from "@/components/access/sign-in-screen";
import { Shell } from "@/components/shell/shell";
import { isSsoOn } from "@/lib/access/sso/provider";
import { settings } from "@/lib/base/settings";
import { signedInViewer } from "./viewer";

export default async function DashboardLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const viewer = await signedInViewer();
  // In place, so that a link from an alert still leads to its screen afterwards.
  if (!viewer) return <SignInScreen hasSso={isSsoOn()} staysHere />;
  return (
    <Shell
      viewer={{ id: viewer.id, name: viewer.name, role: viewer.role }}
      demoPassword={settings().ERAWATCH_DEMO_PASSWORD}
    >
      {children}
    </Shell>
  );
}
