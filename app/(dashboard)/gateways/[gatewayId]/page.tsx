import type { Metadata } from "next";

export const metadata: Metadata = { title: "Overview" };

export { OverviewScreen as default } from "@/components/overview/overview-screen";
