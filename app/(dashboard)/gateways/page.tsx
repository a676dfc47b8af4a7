import type { Metadata } from "next";

export const metadata: Metadata = { title: "Gateways" };

export { GatewaysScreen as default } from "@/components/gateways/gateways-screen";
