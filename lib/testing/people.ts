import { invite, join } from "@/lib/access/invitations";
import { issueToken } from "@/lib/access/tokens";
import { TESTER, uniqueName } from "./kit";

export const PASSWORD = "a long enough password";

export async function newUser(role) {
  const secret = (await invite(TESTER, role)).path.split("#")[1];
  const user = await join({
    secret,
    name: uniqueName(role),
    email: `${uniqueName(role)}@example.com`,
    password: PASSWORD,
  });
  const actor = { ...user, via: "session", scope: "full" };
  return { ...actor, secret, token: (await issueToken(actor, { name: "test", scope: "full", days: 1 })).secret };
}
