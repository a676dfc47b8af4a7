import { fromTemporaryCredentials } from "@aws-sdk/credential-providers";
import { z } from "zod";
import { type Actor, audited } from "@/lib/audit/chain";
import type { Parsed, Reply } from "@/lib/base/contract";
import { Refusal } from "@/lib/base/errors";
import { requireDurableDatabase } from "@/lib/base/settings";
import { pool } from "@/lib/base/sql";
import { readGateway } from "@/lib/gateways/aws/control-plane";
import { findGateway, type GatewayRef, revisionsOf } from "@/lib/gateways/find";
import { currentRevision } from "@/lib/gateways/version-diff";
import { disregardRequests } from "@/lib/traffic/probes";
import { appendRuns } from "../record";
import { readRuns } from "../runs";
import type { Run } from "../schemas";
import { evidenceSettingsOf } from "../settings";
import { probe } from "./probe";
import {
  type getProbeTarget,
  type ProbeCredentials,
  type ProbeReport,
  probeCredentials,
  type probeGateway,
} from "./schemas";

type Target = Reply<typeof getProbeTarget>;

/** The environment ties each secret to its address, so nobody who can set an address can have one sent elsewhere. */
function credentialsInEnvironment(url: string): ProbeCredentials | undefined {
  try {
    const byUrl = z.record(z.url(), probeCredentials).parse(JSON.parse(process.env.ERAWATCH_PROBE_CREDENTIALS || "{}"));
    return Object.entries(byUrl).find(([address]) => new URL(address).href === new URL(url).href)?.[1];
  } catch {
    // The parser's message would quote the secrets.
    throw new Refusal("invalid", "ERAWATCH_PROBE_CREDENTIALS is not a JSON object of addresses and their credentials.");
  }
}

async function targetOf(gateway: GatewayRef): Promise<Omit<Target, "serverAuth"> & { own?: ProbeCredentials }> {
  const { endpoint, safeTool } = await evidenceSettingsOf(gateway.key);
  const listed = currentRevision(await revisionsOf(pool(), gateway.key), Date.now())?.supportedVersions;
  const raw = gateway.driver === "agentcore" && !endpoint ? (await readGateway(gateway)).raw : {};
  const url = endpoint ?? (typeof raw.gatewayUrl === "string" ? raw.gatewayUrl : null);
  const implied = ({ AWS_IAM: "sigv4", NONE: "none" } as const)[String(raw.authorizerType)];
  const own = (url && credentialsInEnvironment(url)) || (implied && { auth: { kind: implied }, badTokens: {} });
  return { url, listed: listed?.length ? listed : null, safeTool, own };
}

export async function probeTargetOf(gatewayId: string): Promise<Target> {
  const { own, ...target } = await targetOf(await findGateway(gatewayId));
  return { ...target, serverAuth: own?.auth.kind ?? null };
}

/** A probe that could not be carried out is no evidence, but its requests are still nobody's traffic. */
export async function recordProbe(
  actor: Actor,
  gatewayId: string,
  { url, versions, requests, failure }: ProbeReport,
  from: string,
): Promise<{ runs: Run[] }> {
  const gateway = await findGateway(gatewayId);
  const ids = await audited(actor, async (tx, audit) => {
    await disregardRequests(tx, gateway.key, requests);
    audit("gateway.probe", `gateway:${gatewayId}`, { url, from, failure, disregarded: requests.map(({ id }) => id) });
    const runs = versions.map((graded) => ({ ...graded, way: "probe" as const, note: `${url}, from ${from}.` }));
    return appendRuns(tx, audit, actor, gateway, runs);
  });
  if (failure) throw new Refusal("conflict", `The probe could not be carried out. ${failure}`);
  return { runs: await readRuns(ids) };
}

export async function probeFromServer(
  actor: Actor,
  gatewayId: string,
  given: Parsed<typeof probeGateway>["body"] = {},
): Promise<{ runs: Run[] }> {
  requireDurableDatabase("Evidence");
  const gateway = await findGateway(gatewayId);
  const { url, listed, safeTool, own } = await targetOf(gateway);
  if (!url) throw new Refusal("conflict", `${gatewayId} has no MCP address. An admin can set one under Evidence.`);
  const credentials = given.credentials ?? own;
  if (!credentials) throw new Refusal("conflict", `ERAWATCH_PROBE_CREDENTIALS has none for ${url}.`);
  if (credentials.auth.kind === "sigv4" && own?.auth.kind !== "sigv4")
    throw new Refusal("forbidden", `The server signs only for an address that AWS or its environment names.`);
  // The server's credentials must not let an operator call any tool that they like.
  if (given.safeTool && (!given.credentials || credentials.auth.kind === "sigv4"))
    throw new Refusal("forbidden", "With the server's credentials, only the tool that an admin named is called.");

  const { roleArn, region } = gateway;
  const params = { RoleArn: roleArn ?? "", RoleSessionName: "erawatch-probe" };
  const report = await probe({
    url,
    listed,
    safeTool: given.safeTool ?? safeTool,
    credentials:
      credentials.auth.kind === "sigv4" && region
        ? { ...credentials, auth: { region, ...credentials.auth } }
        : credentials,
    aws: roleArn && region ? fromTemporaryCredentials({ params, clientConfig: { region } }) : undefined,
  });
  return recordProbe(actor, gatewayId, report, "the server");
}
