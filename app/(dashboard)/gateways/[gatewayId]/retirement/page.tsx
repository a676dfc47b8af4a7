import type { Metadata } from "next";

export const metadata: Metadata = { title: "Retirement" };

export { RetirementScreen as default } from "@/components/retirement/retirement-screen";
