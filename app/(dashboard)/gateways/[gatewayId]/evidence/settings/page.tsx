import type { Metadata } from "next";

export const metadata: Metadata = { title: "Scenarios and probe" };

export { EvidenceSettingsScreen as default } from "@/components/evidence/evidence-settings-screen";
