import { Refusal } from "@/lib/base/errors";
import { probe } from "@/lib/evidence/probe/probe";
import { getProbeTarget, type ProbeCredentials, probeCredentials, reportProbe } from "@/lib/evidence/probe/schemas";
import { type SafeTool, safeTool } from "@/lib/evidence/schemas";
import { chooseGateway } from "./choose-gateway";
import { connect } from "./connect";
import { printGraded } from "./evidence";
import { print, printJson } from "./output";

interface ProbeOptions {
  url?: string;
  tokenUrl?: string;
  clientId?: string;
  scope?: string;
  sigv4?: string | true;
  safeTool?: string;
  arguments: string;
  json?: boolean;
}

const secret = (name: string): string | undefined => process.env[`ERAWATCH_PROBE_${name}`] || undefined;

function credentialsOf({ tokenUrl, clientId, scope, sigv4 }: ProbeOptions): ProbeCredentials {
  const token = secret("TOKEN");
  let auth: object = token ? { kind: "bearer", token } : { kind: "none" };
  if (sigv4) auth = { kind: "sigv4", region: sigv4 === true ? undefined : sigv4 };
  if (tokenUrl) auth = { kind: "oauth", tokenUrl, clientId, scope, clientSecret: secret("CLIENT_SECRET") };
  const bad = { expired: "EXPIRED_TOKEN", underScoped: "UNDER_SCOPED_TOKEN", wrongIssuer: "WRONG_ISSUER_TOKEN" };
  const badTokens = Object.fromEntries(
    Object.entries(bad).flatMap(([kind, name]) => (secret(name) ? [[kind, secret(name)]] : [])),
  );
  const { data, error } = probeCredentials.safeParse({ auth, badTokens });
  if (data) return data;
  const [{ path, code, message }] = error.issues as [(typeof error.issues)[number]];
  throw new Refusal(
    "invalid",
    `The probe's ${String(path.at(-1))} ${code === "invalid_type" ? "is missing" : message}. See --help.`,
  );
}

function toolOf(name: string, given: string): SafeTool {
  try {
    return safeTool.parse({ name, arguments: JSON.parse(given) });
  } catch {
    throw new Refusal("invalid", "--arguments must be a JSON object.");
  }
}

/** Runs here, so that the secrets never reach Erawatch's server. Returns the exit status. */
export async function probeCommand(id: string | undefined, options: ProbeOptions): Promise<number> {
  const credentials = credentialsOf(options);
  const { api } = connect();
  const params = { gatewayId: (await chooseGateway(api, id)).id };
  const target = await api(getProbeTarget, { params });
  const url = reportProbe.body.shape.url.safeParse(options.url ?? target.url).data;
  if (!url) throw new Refusal("invalid", `Give the MCP address of ${params.gatewayId} with --url, as https://….`);

  process.stderr.write(`Probing ${url}…\n`);
  const tool = options.safeTool ? toolOf(options.safeTool, options.arguments) : target.safeTool;
  const { runs } = await api(reportProbe, {
    params,
    body: await probe({ url, listed: target.listed, credentials, safeTool: tool }),
  });
  const hasFailed = runs.some(({ results }) => results.some(({ outcome }) => outcome === "failed"));
  if (options.json) printJson({ runs });
  else {
    for (const run of runs) printGraded(run);
    print(`\n${hasFailed ? "FAILED" : "PASSED"}. Recorded as runs ${runs.map((run) => run.id).join(", ")}.`);
  }
  return hasFailed ? 1 : 0;
}
