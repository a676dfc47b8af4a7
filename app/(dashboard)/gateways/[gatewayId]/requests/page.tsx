import type { Metadata } from "next";

export const metadata: Metadata = { title: "Requests" };

export { RequestsScreen as default } from "@/components/requests/requests-screen";
