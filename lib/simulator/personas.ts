import type { Speaker } from "./script";

export type Habit = "legacy" | "auto" | "pinned" | "behindProxy" | "headerless" | "outdated";

export interface Release {
  build: string;
  habit: Habit;
  /** The version of its handshake. */
  speaks?: string;
}

/** A made-up client. */
export interface Persona extends Omit<Speaker, "build"> {
  caller: string;
  /** Its share of connections; without one it calls once a month. */
  weight?: number;
  users?: number;
  /** What one user runs at a point of the history, both from 0 to 1. */
  release(progress: number, user: number): Release;
}

const always = (release: Release) => (): Release => release;
const upgrading =
  (at: number, before: Release, after: Release) =>
  (progress: number): Release =>
    progress < at ? before : after;

const PYTHON = "python-httpx/0.28.1";
const EDITOR_CAPABILITIES = {
  roots: { listChanged: true },
  sampling: {},
  extensions: { "io.modelcontextprotocol/ui": {} },
};

export const PERSONAS: Persona[] = [
  { name: "checkout-agent", caller: "svc-checkout", weight: 26, release: always({ build: "3.2.0", habit: "auto" }) },
  {
    name: "helpdesk-bot",
    caller: "svc-helpdesk",
    weight: 16,
    release: upgrading(0.55, { build: "1.14.2", habit: "legacy" }, { build: "2.0.1", habit: "auto" }),
  },
  {
    name: "editor-plugin",
    caller: "engineer",
    weight: 18,
    users: 24,
    capabilities: EDITOR_CAPABILITIES,
    release: (progress, user) =>
      progress < 0.2 + user ? { build: "0.41.0", habit: "legacy" } : { build: "0.52.3", habit: "auto" },
  },
  {
    name: "analytics-bridge",
    caller: "svc-analytics",
    weight: 7,
    release: always({ build: "5.0.4", habit: "behindProxy" }),
  },
  { name: "catalog-crawler", caller: "svc-crawler", weight: 5, release: always({ build: "1.0.0", habit: "pinned" }) },
  { name: "returns-assistant", caller: "svc-returns", weight: 8, release: always({ build: "2.3.1", habit: "legacy" }) },
  {
    name: "pricing-agent",
    caller: "svc-pricing",
    weight: 6,
    release: upgrading(0.85, { build: "7.1.0", habit: "auto" }, { build: "7.2.0", habit: "legacy" }),
  },
  { name: "warehouse-kiosk", caller: "svc-kiosk", weight: 3, release: always({ build: "1.6.0", habit: "headerless" }) },
  {
    name: "mcp",
    caller: "svc-forecast",
    weight: 4,
    userAgent: PYTHON,
    release: always({ build: "0.1.0", habit: "legacy" }),
  },
  { name: "mcp", caller: "svc-risk", weight: 4, userAgent: PYTHON, release: always({ build: "0.1.0", habit: "auto" }) },
  {
    name: "supplier-sync",
    caller: "svc-supplier",
    weight: 1,
    release: always({ build: "0.4.0", habit: "outdated", speaks: "2024-11-05" }),
  },
  {
    name: "payroll-export",
    caller: "svc-payroll",
    release: always({ build: "1.0.2", habit: "legacy", speaks: "2025-06-18" }),
  },
];

/** Small clients that upgrade one after another, to make a fleet of any size. */
export const smallPersonas = (count: number): Persona[] =>
  Array.from({ length: count }, (_, i) => ({
    name: `agent-${i + 1}`,
    caller: `svc-agent-${i + 1}`,
    weight: 12 / (i + 3),
    release: upgrading((i % 7) / 5, { build: "1.0.0", habit: "legacy" }, { build: "1.1.0", habit: "auto" }),
  }));
