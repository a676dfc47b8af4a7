import { isDeepStrictEqual } from "node:util";
import { unique } from "@/lib/base/collections";

/** A gateway as AWS sends it, with every field, known to the SDK or not. */
export type RawGateway = Record<string, unknown>;

export const READ_ONLY_FIELDS: readonly string[] = [
  "gatewayArn",
  "gatewayId",
  "gatewayUrl",
  "createdAt",
  "updatedAt",
  "status",
  "statusReasons",
  "workloadIdentityDetails",
  "webAclArn",
];

const isMap = (value: unknown): value is RawGateway =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const mapAt = (parent: RawGateway, key: string): RawGateway => (isMap(parent[key]) ? parent[key] : {});

export function versionsIn(raw: RawGateway): string[] {
  const { supportedVersions } = mapAt(mapAt(raw, "protocolConfiguration"), "mcp");
  return Array.isArray(supportedVersions) ? unique(supportedVersions.map(String)).sort() : [];
}

/** UpdateGateway resets whatever is left out, so everything but the list goes back exactly as it came. */
export function updateBodyFor(raw: RawGateway, supportedVersions: string[]): RawGateway {
  const protocol = mapAt(raw, "protocolConfiguration");
  return {
    ...Object.fromEntries(Object.entries(raw).filter(([field]) => !READ_ONLY_FIELDS.includes(field))),
    protocolConfiguration: { ...protocol, mcp: { ...mapAt(protocol, "mcp"), supportedVersions } },
  };
}

function differingPaths(a: unknown, b: unknown, path: string[]): string[] {
  if (!isMap(a) || !isMap(b)) return isDeepStrictEqual(a, b) ? [] : [path.join(".")];
  return unique([...Object.keys(a), ...Object.keys(b)]).flatMap((key) =>
    differingPaths(a[key], b[key], [...path, key]),
  );
}

/** The fields that differ, other than the version list and the marks that any update leaves. */
export function otherDifferences(before: RawGateway, after: RawGateway): string[] {
  const comparable = (raw: RawGateway): RawGateway => ({
    ...updateBodyFor(raw, []),
    webAclArn: raw.webAclArn,
    gatewayUrl: raw.gatewayUrl,
  });
  return differingPaths(comparable(before), comparable(after), []);
}
