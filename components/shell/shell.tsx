"use client";

import clsx from "clsx";
import { LogOut, type LucideIcon, SunMoon } from "lucide-react";
import { usePathname, useRouter } from "next/navigation";
import { useTheme } from "next-themes";
import type { ReactNode } from "react";
import { DemoBanner } from "@/components/access/demo";
import { signOut } from "@/components/access/session";
import { useRead } from "@/components/api/hooks";
import { Badge } from "@/components/ui/badge";
import { Button, buttonClass } from "@/components/ui/button";
import { Select } from "@/components/ui/form";
import { Link } from "@/components/ui/link";
import { listAlerts } from "@/lib/alerts/schemas";
import { unique } from "@/lib/base/collections";
import { Keyboard } from "./keyboard";
import { Logo } from "./logo";
import { ReadStatus } from "./read-status";
import { GATEWAY_SECTIONS, GLOBAL_SECTIONS } from "./sections";
import { type Viewer, ViewerContext } from "./viewer";
import { useWhereabouts } from "./whereabouts";

/** In a narrow window the links scroll sideways. */
const bringIntoView = (link: HTMLElement | null): void =>
  link?.parentElement?.scrollTo({ left: link.offsetLeft - innerWidth / 3 });

function NavLink({
  href,
  icon: Icon,
  current,
  children,
}: {
  href: string;
  icon: LucideIcon;
  current: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <Link
      href={href}
      ref={current ? bringIntoView : undefined}
      aria-current={current ? "page" : undefined}
      className={clsx(
        "flex h-8 shrink-0 items-center gap-2 rounded-md px-2 font-medium",
        current ? "bg-raised" : "text-muted hover:text-ink",
      )}
    >
      <Icon className="size-4" />
      {children}
    </Link>
  );
}

function OpenAlerts({ gatewayId }: { gatewayId: string }): ReactNode {
  const count = useRead(listAlerts, { params: { gatewayId } }).data?.open.length;
  // Hidden from the link's name, which the Alerts screen spells out.
  return count ? (
    <span aria-hidden className="ml-auto flex">
      <Badge tone="warn">{count}</Badge>
    </span>
  ) : null;
}

function GatewayLinks(): ReactNode {
  const { gatewayId, gatewayIds, section, hrefOf } = useWhereabouts();
  const router = useRouter();
  if (!gatewayId) return null;

  return (
    <>
      <Select
        aria-label="Gateway"
        value={gatewayId}
        onChange={({ target }) => router.push(hrefOf(target.value, section))}
        className="shrink-0 truncate font-medium max-md:max-w-40 md:mb-2 md:w-full"
      >
        {unique([...gatewayIds, gatewayId]).map((id) => (
          <option key={id}>{id}</option>
        ))}
      </Select>
      {GATEWAY_SECTIONS.map(([path, title, icon]) => (
        <NavLink key={path} href={hrefOf(gatewayId, path)} icon={icon} current={path === section}>
          {title}
          {path === "/alerts" && <OpenAlerts gatewayId={gatewayId} />}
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
    <ViewerContext value={{ ...viewer, isDemo: Boolean(demoPassword) }}>
      <div className="min-h-screen bg-surface md:flex">
        <a href="#screen" className={clsx(buttonClass("primary"), "fixed top-2 left-2 z-50 not-focus:-translate-y-12")}>
          Skip to the screen
        </a>
        <aside className="top-0 flex shrink-0 flex-wrap items-center gap-3 bg-surface p-3 max-md:border-b md:sticky md:h-screen md:w-56 md:flex-col md:flex-nowrap md:items-stretch">
          <Link href="/" className="px-2 py-1.5">
            <Logo />
          </Link>
          <nav
            aria-label="Main"
            className="-m-1 flex gap-0.5 overflow-auto p-1 max-md:order-last max-md:w-full md:flex-1 md:flex-col"
          >
            <GatewayLinks />
            {GLOBAL_SECTIONS.map(([path, title, icon]) => (
              <NavLink key={path} href={path} icon={icon} current={pathname === path}>
                {title}
              </NavLink>
            ))}
            <Keyboard />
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
        <main id="screen" className="min-h-screen min-w-0 flex-1 bg-page md:border-l">
          {demoPassword && <DemoBanner password={demoPassword} />}
          <ReadStatus />
          {children}
        </main>
      </div>
    </ViewerContext>
  );
}
