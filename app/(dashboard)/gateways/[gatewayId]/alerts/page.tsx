import type { Metadata } from "next";

export const metadata: Metadata = { title: "Alerts" };

export { AlertsScreen as default } from "@/components/alerts/alerts-screen";
