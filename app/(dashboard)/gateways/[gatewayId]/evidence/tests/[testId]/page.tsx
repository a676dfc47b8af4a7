import type { Metadata } from "next";

export const metadata: Metadata = { title: "Client test" };

export { ClientTestScreen as default } from "@/components/evidence/client-test-screen";
