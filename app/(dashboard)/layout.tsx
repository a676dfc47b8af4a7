import { headers } from "next/headers";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { Shell } from "@/components/shell/shell";
import { authenticate } from "@/lib/access/authenticate";
import { settings } from "@/lib/base/settings";

export default async function DashboardLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const viewer = await authenticate(await headers());
  if (viewer?.scope !== "full") redirect("/sign-in");
  return (
    <Shell
      viewer={{ id: viewer.id, name: viewer.name, role: viewer.role }}
      demoPassword={settings().ERAWATCH_DEMO_PASSWORD}
    >
      {children}
    </Shell>
  );
}
