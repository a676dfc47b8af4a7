import { headers } from "next/headers";
import { cache } from "react";
import { authenticate, type Principal } from "@/lib/access/authenticate";

/** Layouts and pages run side by side, so each one that reads anything asks for itself. */
export const signedInViewer: () => Promise<Principal | undefined> = cache(async () => {
  const viewer = await authenticate(await headers());
  return viewer?.scope === "full" ? viewer : undefined;
});
