import type { Metadata } from "next";

export const metadata: Metadata = { title: "Demo" };

export { DemoScreen as default } from "@/components/access/demo";
