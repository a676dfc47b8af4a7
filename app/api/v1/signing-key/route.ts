import { adoptSigningKey, getSigningKey } from "@/lib/audit/schemas";
import { adoptKey, publicKey } from "@/lib/audit/signing-key";
import { download } from "@/lib/base/download";
import { route } from "@/lib/http/route";

export const GET = route(getSigningKey, async () =>
  download(await publicKey(), "erawatch-public-key.pem", getSigningKey.response),
);

export const POST = route(adoptSigningKey, async ({ actor }) => ({ publicKey: await adoptKey(actor) }));
