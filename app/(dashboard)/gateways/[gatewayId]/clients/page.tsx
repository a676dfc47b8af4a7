import type { Metadata } from "next";

export const metadata: Metadata = { title: "Clients" };

export { ClientsScreen as default } from "@/components/clients/clients-screen";
