export type LinkParams = Record<string, string | number | null | undefined>;

const RANGE_PARAMS = ["last", "from", "to"];

/** A link to a gateway's screen that keeps the current range, unless `params` names another. */
export function gatewayHref(
  gatewayId: string,
  path: string = "",
  current?: URLSearchParams,
  params: LinkParams = {},
): string {
  const kept = params.from ? {} : Object.fromEntries(RANGE_PARAMS.map((name) => [name, current?.get(name)]));
  const search = new URLSearchParams(
    Object.entries({ ...kept, ...params }).flatMap(([name, value]) => (value == null ? [] : [[name, String(value)]])),
  );
  return `/gateways/${gatewayId}${path}${search.size > 0 ? `?${search}` : ""}`;
}
