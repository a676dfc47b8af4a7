import type { Metadata } from "next";

export const metadata: Metadata = { title: "Sign in" };

export { SignInScreen as default } from "@/components/access/sign-in-screen";
