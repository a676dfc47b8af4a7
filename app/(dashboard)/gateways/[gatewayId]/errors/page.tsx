import type { Metadata } from "next";

export const metadata: Metadata = { title: "Errors" };

export { ErrorsScreen as default } from "@/components/errors/errors-screen";
