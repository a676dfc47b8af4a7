import type { Metadata } from "next";

export const metadata: Metadata = { title: "Change" };

export { ChangeScreen as default } from "@/components/changes/change-screen";
