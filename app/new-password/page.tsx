import type { Metadata } from "next";

export const metadata: Metadata = { title: "New password" };

export { NewPasswordScreen as default } from "@/components/access/join-screen";
