import type { Metadata } from "next";

export const metadata: Metadata = { title: "Client" };

export { ClientScreen as default } from "@/components/clients/client-screen";
