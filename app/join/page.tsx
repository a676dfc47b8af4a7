import type { Metadata } from "next";

export const metadata: Metadata = { title: "Create your account" };

export { JoinScreen as default } from "@/components/access/join-screen";
