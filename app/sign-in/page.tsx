import type { Metadata } from "next";
import type { ReactNode } from "react";
import { SignInScreen } from "@/components/access/sign-in-screen";
import { isSsoOn } from "@/lib/access/sso/provider";

export const metadata: Metadata = { title: "Sign in" };

export default function SignInPage(): ReactNode {
  return <SignInScreen hasSso={isSsoOn()} />;
}
