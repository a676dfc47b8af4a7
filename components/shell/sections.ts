import {
  Bell,
  Boxes,
  ChartColumn,
  Database,
  FlaskConical,
  GitPullRequestArrow,
  List,
  type LucideIcon,
  ScrollText,
  Settings,
  SlidersHorizontal,
  Sunset,
  TriangleAlert,
  Waypoints,
} from "lucide-react";

export type Section = [path: string, title: string, icon: LucideIcon];

export const GATEWAY_SECTIONS: Section[] = [
  ["", "Overview", ChartColumn],
  ["/clients", "Clients", Boxes],
  ["/errors", "Errors", TriangleAlert],
  ["/requests", "Requests", List],
  ["/changes", "Changes", GitPullRequestArrow],
  ["/evidence", "Evidence", FlaskConical],
  ["/retirement", "Retirement", Sunset],
  ["/alerts", "Alerts", Bell],
  ["/audit", "Audit", ScrollText],
  ["/sources", "Sources", Database],
  ["/settings", "Gateway settings", SlidersHorizontal],
];

export const GLOBAL_SECTIONS: Section[] = [
  ["/gateways", "All gateways", Waypoints],
  ["/settings", "Settings", Settings],
];
