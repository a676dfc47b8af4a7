import type { Metadata } from "next";

export const metadata: Metadata = { title: "Gateway settings" };

export { GatewaySettingsScreen as default } from "@/components/gateways/gateway-settings-screen";
