import { publicUrl } from "@/lib/base/settings";

/** Whether a browser sent this from one of Erawatch's own pages. Behind TLS, only the public address is one. */
export function isSameOrigin({ headers }: { headers: Headers }): boolean {
  const [origin, own] = [headers.get("origin") ?? "", publicUrl()];
  if (origin === own) return true;
  return !own.startsWith("https:") && URL.canParse(origin) && new URL(origin).host === headers.get("host");
}
