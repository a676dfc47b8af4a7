import type { Metadata } from "next";

export const metadata: Metadata = { title: "Changes" };

export { ChangesScreen as default } from "@/components/changes/changes-screen";
