import { Command } from "cmdk";
import { Box, Clock, type LucideIcon, Plus, Search, SunMoon, Waypoints } from "lucide-react";
import { useRouter } from "next/navigation";
import { useTheme } from "next-themes";
import { type ReactNode, useDeferredValue, useState } from "react";
import { useRead } from "@/components/api/hooks";
import { ZONE } from "@/components/ui/clock";
import { Overlay } from "@/components/ui/dialog";
import { mentions } from "@/lib/base/names";
import { clientTitle, searchClients } from "@/lib/clients/schemas";
import { GATEWAY_SECTIONS, GLOBAL_SECTIONS } from "./sections";
import { useWhereabouts } from "./whereabouts";

type Choice = [title: string, icon: LucideIcon, act: () => void];

const LOOKS_LIKE_ID = /^[\w-]{16,256}$/;
const SHOWN_OF_EACH = GATEWAY_SECTIONS.length + GLOBAL_SECTIONS.length;

function useChoices(typed: string): Record<string, Choice[]> {
  const { gatewayId, gatewayIds, section, hrefOf } = useWhereabouts();
  const { resolvedTheme, setTheme } = useTheme();
  const isLocal = ZONE.use() === "local";
  const router = useRouter();
  const clients = useRead(searchClients, { query: { search: typed.slice(0, 200) } }, { enabled: typed !== "" }).data
    ?.clients;
  const go = (href: string) => () => router.push(href);
  const within = (choices: (id: string) => Choice[]): Choice[] => (gatewayId ? choices(gatewayId) : []);
  const matching = (choices: Choice[]): Choice[] =>
    choices.filter(([title]) => mentions([title], typed)).slice(0, SHOWN_OF_EACH);
  const otherTheme = resolvedTheme === "dark" ? "light" : "dark";

  return {
    "Go to": matching([
      ...within((id) => GATEWAY_SECTIONS.map(([path, title, icon]) => [title, icon, go(hrefOf(id, path))])),
      ...GLOBAL_SECTIONS.map(([path, title, icon]): Choice => [title, icon, go(path)]),
    ]),
    Clients: matching(
      within((id) =>
        (typed && clients ? clients : []).map((client) => [
          clientTitle(client),
          Box,
          go(hrefOf(id, `/clients/${client.id}`)),
        ]),
      ),
    ),
    Gateways: matching(
      gatewayIds.filter((id) => id !== gatewayId).map((id) => [id, Waypoints, go(hrefOf(id, section))]),
    ),
    Do: [
      ...matching([
        ...within((id) => [["Propose a change", Plus, go(hrefOf(id, "/changes/new"))]]),
        [`Use the ${otherTheme} theme`, SunMoon, () => setTheme(otherTheme)],
        [`Show times in ${isLocal ? "UTC" : "your time zone"}`, Clock, () => ZONE.set(isLocal ? "utc" : "local")],
      ]),
      ...within((id) =>
        LOOKS_LIKE_ID.test(typed)
          ? [["Find the request or trace with this id", Search, go(hrefOf(id, "/requests", { id: typed }))]]
          : [],
      ),
    ],
  };
}

/** Two clients may have one name. */
const idOf = (heading: string, title: string, position: number): string => `${heading} ${title} ${position}`;

export function Palette({ onClose }: { onClose(): void }): ReactNode {
  const [typed, setTyped] = useState("");
  const groups = Object.entries(useChoices(useDeferredValue(typed.trim()))).filter(([, choices]) => choices.length > 0);
  // Left to itself, cmdk selects nothing among choices that arrive after the last key.
  const [pointedAt, setPointedAt] = useState("");
  const values = groups.flatMap(([heading, choices]) => choices.map(([title], i) => idOf(heading, title, i)));
  const selected = values.includes(pointedAt) ? pointedAt : (values[0] ?? "");
  return (
    <Overlay title="Search" description="Screens, clients, gateways, and request or trace ids." onClose={onClose}>
      <Command
        label="Search"
        shouldFilter={false}
        vimBindings={false}
        loop
        value={selected}
        onValueChange={setPointedAt}
      >
        <Command.Input
          value={typed}
          onValueChange={setTyped}
          placeholder="Type to search…"
          className="h-9 w-full rounded-md border bg-surface px-2.5 placeholder:text-muted"
        />
        <Command.List className="mt-2 h-96 max-h-[50vh] overflow-y-auto **:[[cmdk-group-heading]]:px-2 **:[[cmdk-group-heading]]:py-1.5 **:[[cmdk-group-heading]]:text-muted **:[[cmdk-group-heading]]:text-xs">
          <Command.Empty className="py-8 text-center text-muted">Nothing matches.</Command.Empty>
          {groups.map(([heading, choices]) => (
            <Command.Group key={heading} heading={heading}>
              {choices.map(([title, Icon, act], i) => (
                <Command.Item
                  key={idOf(heading, title, i)}
                  value={idOf(heading, title, i)}
                  onSelect={() => {
                    onClose();
                    act();
                  }}
                  className="flex h-8 cursor-pointer items-center gap-2 rounded-md px-2 aria-selected:bg-raised"
                >
                  <Icon className="size-4 shrink-0 text-muted" />
                  <span className="truncate">{title}</span>
                </Command.Item>
              ))}
            </Command.Group>
          ))}
        </Command.List>
      </Command>
    </Overlay>
  );
}
