import { unique } from "@/lib/base/collections";
import { isRefusal, Refusal } from "@/lib/base/errors";
import { byNewest, PUBLISHED_VERSIONS } from "@/lib/protocol/versions";
import type { Graded } from "../schemas";
import { worstOfEach } from "../status";
import { type AwsCredentials, authoriserFor, requireEncrypted } from "./authorise";
import { agreesTo, checkListed, checkUnlisted, type Plan } from "./checks";
import { Conversation } from "./conversation";
import type { ProbeReport } from "./schemas";
import { type Answer, Wire } from "./wire";

export interface ProbeOrder extends Omit<Plan, "listed"> {
  url: string;
  /** Without it, whatever the endpoint agrees to counts as listed. */
  listed: string[] | null;
  aws?: AwsCredentials;
}

async function examine(wire: Wire, order: ProbeOrder): Promise<Graded[]> {
  const openings: [Conversation, Answer][] = [];
  for (const version of unique([...PUBLISHED_VERSIONS, ...(order.listed ?? [])]).sort(byNewest)) {
    const talk = new Conversation(wire, version);
    const answer = await talk.open();
    if (answer.status === 401 || answer.status === 403) {
      const cause = order.credentials.auth.kind === "none" ? "needs credentials" : "turned the credentials down";
      throw new Refusal("invalid", `The endpoint ${cause}: HTTP ${answer.status}.`);
    }
    openings.push([talk, answer]);
  }
  if (openings.every(([, { result, code }]) => !result && code === undefined))
    throw new Refusal("invalid", `This is no MCP endpoint: it answers HTTP ${openings[0]?.[1].status}.`);

  const listed =
    order.listed ?? openings.flatMap(([{ version }, answer]) => (agreesTo(version, answer) ? version : []));
  const graded: Graded[] = [];
  for (const [talk, answer] of openings) {
    const check = listed.includes(talk.version) ? checkListed : checkUnlisted;
    graded.push({ version: talk.version, results: worstOfEach(await check(talk, answer, { ...order, listed })) });
  }
  return graded;
}

/** Checks what an endpoint really does for each version, listed or not. It needs no database. */
export async function probe(order: ProbeOrder): Promise<ProbeReport> {
  const { url, credentials, aws } = order;
  if (Object.keys(credentials.badTokens).length > 0) requireEncrypted(url);
  const wire = new Wire(url, await authoriserFor(url, credentials.auth, aws));
  // A query or a password in the address may be a secret.
  const { origin, pathname } = new URL(url);
  const report = { url: origin + pathname, requests: wire.requests };
  try {
    return { ...report, versions: await examine(wire, order) };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return { ...report, versions: [], failure: error.message };
  }
}
