import type { Metadata } from "next";

export const metadata: Metadata = { title: "Propose a change" };

export { ProposeScreen as default } from "@/components/changes/propose-screen";
