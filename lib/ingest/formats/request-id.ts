import { sha256 } from "@/lib/base/digest";

/** For a request that has no id of its own. Ids shaped like a UUID take the least room. */
export const requestIdFrom = (content: string): string =>
  sha256(content).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");
