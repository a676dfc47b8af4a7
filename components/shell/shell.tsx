"use client";

import clsx from "clsx";
import {
  Boxes,
  ChartColumn,
  Database,
  FlaskConical,
  GitPullRequestArrow,
  List,
  LogOut,
  type LucideIcon,
  ScrollText,
  Settings,
  SlidersHorizontal,
  SunMoon,
  Sunset,
  TriangleAlert,
  Waypoints,
} from "lucide-react";
import Link from "next/link";
import { useParams, usePathname, useRouter, useSearchParams } from "next/navigation";
import { useTheme } from "next-themes";
import type { ReactNode } from "react";
import { DemoBanner } from "@/components/access/demo";
import { signOut } from "@/components/access/session";
import { useRead } from "@/components/api/hooks";
import { gatewayHref } from "@/components/gateways/href";
import { Button } from "@/components/ui/button";
import { Select } from "@/components/ui/form";
import { listGateways } from "@/lib/traffic/schemas";
import { Logo } from "./logo";
import { type Viewer, ViewerContext } from "./viewer";

const SECTIONS: [path: string, title: string, icon: LucideIcon][] = [
  ["", "Overview", ChartColumn],
  ["/clients", "Clients", Boxes],
  ["/errors", "Errors", TriangleAlert],
  ["/requests", "Requests", List],
  ["/changes", "Changes", GitPullRequestArrow],
  ["/evidence", "Evidence", FlaskConical],
  ["/retirement", "Retirement", Sunset],
  ["/audit", "Audit", ScrollText],
  ["/sources", "Sources", Database],
  ["/settings", "Gateway settings", SlidersHorizontal],
];

function NavLink({
  href,
  icon: Icon,
  current,
  children,
}: {
  href: string;
  icon: LucideIcon;
  current: boolean;
  children: string;
}): ReactNode {
  return (
    <Link
      href={href}
      aria-current={current ? "page" : undefined}
      className={clsx(
        "flex h-8 items-center gap-2 rounded-md px-2 font-medium",
        current ? "bg-raised" : "text-muted hover:text-ink",
      )}
    >
      <Icon className="size-4" />
      {children}
    </Link>
  );
}

function GatewayLinks(): ReactNode {
  const { gatewayId: inPath } = useParams<{ gatewayId?: string }>();
  const [, , , inSection] = usePathname().split("/");
  const search = useSearchParams();
  const router = useRouter();
  const gateways = useRead(listGateways, {}).data?.gateways ?? [];
  const gatewayId = inPath ?? gateways[0]?.id;
  const section = inSection ? `/${inSection}` : "";
  if (!gatewayId) return null;

  return (
    <>
      <Select
        aria-label="Gateway"
        value={gatewayId}
        onChange={({ target }) => router.push(gatewayHref(target.value, section, search))}
        className="mb-2 w-full truncate font-medium"
      >
        {gateways.map(({ id }) => (
          <option key={id}>{id}</option>
        ))}
      </Select>
      {SECTIONS.map(([path, title, icon]) => (
        <NavLink
          key={path}
          href={gatewayHref(gatewayId, path, search)}
          icon={icon}
          current={inPath !== undefined && path === section}
        >
          {title}
        </NavLink>
      ))}
      <hr className="my-2 max-md:hidden" />
    </>
  );
}

export function Shell({
  viewer,
  demoPassword,
  children,
}: {
  viewer: Viewer;
  demoPassword?: string;
  children: ReactNode;
}): ReactNode {
  const pathname = usePathname();
  const { resolvedTheme, setTheme } = useTheme();
  return (
    <ViewerContext value={viewer}>
      <div className="min-h-screen bg-surface md:flex">
        <aside className="top-0 flex shrink-0 flex-wrap items-center gap-3 bg-surface p-3 max-md:border-b md:sticky md:h-screen md:w-56 md:flex-col md:flex-nowrap md:items-stretch">
          <Link href="/" className="px-2 py-1.5">
            <Logo />
          </Link>
          <nav
            aria-label="Main"
            className="flex flex-wrap gap-0.5 max-md:order-last max-md:w-full md:flex-1 md:flex-col md:flex-nowrap"
          >
            <GatewayLinks />
            <NavLink href="/gateways" icon={Waypoints} current={pathname === "/gateways"}>
              All gateways
            </NavLink>
            <NavLink href="/settings" icon={Settings} current={pathname === "/settings"}>
              Settings
            </NavLink>
          </nav>
          <div className="flex items-center pl-2 max-md:ml-auto">
            <p className="min-w-0 flex-1 leading-tight">
              <span className="block truncate font-medium">{viewer.name}</span>
              <span className="text-muted text-xs capitalize">{viewer.role}</span>
            </p>
            <Button
              look="ghost"
              aria-label="Switch between light and dark"
              onClick={() => setTheme(resolvedTheme === "dark" ? "light" : "dark")}
            >
              <SunMoon />
            </Button>
            <Button look="ghost" aria-label="Sign out" onClick={signOut}>
              <LogOut />
            </Button>
          </div>
        </aside>
        <main className="min-h-screen min-w-0 flex-1 bg-page md:border-l">
          {demoPassword && <DemoBanner password={demoPassword} />}
          {children}
        </main>
      </div>
    </ViewerContext>
  );
}
