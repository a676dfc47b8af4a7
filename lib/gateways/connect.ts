import { type Actor, audited } from "@/lib/audit/chain";
import type { Parsed } from "@/lib/base/contract";
import { Refusal } from "@/lib/base/errors";
import { requireDurableDatabase } from "@/lib/base/settings";
import { readGateway } from "./aws/control-plane";
import { findGateway } from "./find";
import { findOrCreate } from "./register";
import { recordLiveList } from "./revisions";
import type { configureGateway, connectGateway } from "./schemas";

export async function connect(actor: Actor, id: string, access: Parsed<typeof connectGateway>["body"]): Promise<void> {
  const { updatedAt, supportedVersions } = await readGateway({ id, ...access });
  await audited(actor, async (tx, audit) => {
    const gateway = await findOrCreate(tx, audit, id);
    await tx.gateway.update({
      where: { id },
      data: { ...access, driver: "agentcore", writesAllowed: false, checkFailure: null },
    });
    audit("gateway.connect", `gateway:${id}`, access);
    // What was declared for times to come would otherwise overrule what AWS says.
    await tx.revision.deleteMany({ where: { gatewayKey: gateway.key, since: { gt: new Date() } } });
    const origin = gateway.driver === "manual" ? "connected" : "drift";
    await recordLiveList(tx, audit, actor, gateway, { since: updatedAt, supportedVersions, origin });
  });
}

export async function configure(
  actor: Actor,
  id: string,
  changes: Parsed<typeof configureGateway>["body"],
): Promise<void> {
  const { driver } = await findGateway(id);
  if (changes.writesAllowed) {
    if (driver !== "agentcore") throw new Refusal("conflict", "Connect the gateway to AWS before allowing writes.");
    requireDurableDatabase("Changing a gateway");
  }
  const data = {
    ...changes,
    retireBy: typeof changes.retireBy === "number" ? new Date(changes.retireBy) : changes.retireBy,
  };
  await audited(actor, async (tx, audit) => {
    await tx.gateway.update({ where: { id }, data });
    audit("gateway.configure", `gateway:${id}`, data);
  });
}
