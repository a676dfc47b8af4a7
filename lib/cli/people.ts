import { createInvitation, createPasswordLink, listUsers } from "@/lib/access/schemas";
import type { Reply, Role } from "@/lib/base/contract";
import { Refusal } from "@/lib/base/errors";
import { formatMinute } from "@/lib/base/format";
import { connect } from "./connect";
import { print, printJson } from "./output";

function printLink(url: string, { path, expiresAt }: Reply<typeof createInvitation>, json?: boolean): void {
  if (json) return printJson({ link: url + path, expiresAt });
  print(`This link works once, until ${formatMinute(expiresAt)} UTC:\n\n  ${url}${path}`);
}

export async function inviteCommand({ role, json }: { role: Role; json?: boolean }): Promise<void> {
  const { api, url } = connect();
  printLink(url, await api(createInvitation, { body: { role } }), json);
}

export async function resetPasswordCommand(email: string, { json }: { json?: boolean }): Promise<void> {
  const { api, url } = connect();
  const user = (await api(listUsers, {})).users.find((each) => each.email === email.toLowerCase());
  if (!user) throw new Refusal("notFound", `No user has the address ${email}. \`erawatch invite\` makes a new one.`);
  printLink(url, await api(createPasswordLink, { params: { userId: user.id } }), json);
}
