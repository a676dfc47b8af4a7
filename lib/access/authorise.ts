import { type Contract, lowestRoleFor, may } from "@/lib/base/contract";
import { Refusal } from "@/lib/base/errors";
import { authenticate, type Principal } from "./authenticate";
import { isSameOrigin } from "./origin";

export async function authorise(
  { permission }: Contract,
  request: Pick<Request, "method" | "headers">,
): Promise<Principal | undefined> {
  if (permission === "public") return undefined;
  const actor = await authenticate(request.headers);
  if (!actor)
    throw new Refusal(
      "unauthenticated",
      "Sign in, or send Authorization: Bearer <token>. A token may have expired, or be paused until its owner signs in again.",
    );
  // A browser adds the cookie to requests that other sites make, too.
  if (actor.via === "session" && request.method !== "GET" && !isSameOrigin(request)) {
    throw new Refusal("forbidden", "A signed-in write must come from Erawatch's own pages.");
  }
  if (actor.scope !== "full" && actor.scope !== permission) {
    throw new Refusal("forbidden", `This token can only ${actor.scope === "read" ? "read" : "send records"}.`);
  }
  if (!may(actor.role, permission))
    throw new Refusal("forbidden", `This needs the ${lowestRoleFor(permission)} role or a higher one.`);
  return actor;
}
