import { type Api, apiClient } from "@/lib/base/api-client";
import { isRefusal, Refusal } from "@/lib/base/errors";
import { settings } from "@/lib/base/settings";
import { findLocalServer } from "@/lib/server/data-folder";

/** The server in ERAWATCH_URL, else the one on this machine. `url` is for links. */
export function connect(): { api: Api; url: string } {
  const { ERAWATCH_URL, ERAWATCH_TOKEN, ERAWATCH_DATA_DIR } = settings();
  const local = findLocalServer(ERAWATCH_DATA_DIR);
  const given = ERAWATCH_URL?.replace(/\/$/, "");
  // On the server's machine ERAWATCH_URL may be set to that very server's public address.
  const isLocal = local !== undefined && (!given || [local.url, local.publicUrl].includes(given));
  const url = isLocal ? local.url : given;
  if (!url)
    throw new Refusal(
      "unavailable",
      "No Erawatch is running here. Start one with npm start or erawatch serve, or set ERAWATCH_URL and ERAWATCH_TOKEN.",
    );
  // The local token goes to the local server and nowhere else.
  const token = ERAWATCH_TOKEN ?? (isLocal ? local.token : undefined);
  if (!token)
    throw new Refusal(
      "unauthenticated",
      `Set ERAWATCH_TOKEN to a token for ${url}. You can make one under Settings there.`,
    );

  const call = apiClient(url, token);
  const api: Api = (declared, input) =>
    call(declared, input).catch((error: unknown) => {
      throw isRefusal(error) ? error : new Refusal("unavailable", `Cannot reach Erawatch at ${url}. Is it running?`);
    });
  return { api, url: isLocal ? local.publicUrl : url };
}
