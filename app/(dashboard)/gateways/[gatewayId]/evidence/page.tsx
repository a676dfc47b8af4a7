import type { Metadata } from "next";

export const metadata: Metadata = { title: "Evidence" };

export { EvidenceScreen as default } from "@/components/evidence/evidence-screen";
