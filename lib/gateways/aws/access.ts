import { fromTemporaryCredentials } from "@aws-sdk/credential-providers";
import { messageOf, Refusal } from "@/lib/base/errors";
import { SECOND } from "@/lib/base/time";

export interface AwsAccess {
  region: string | null;
  roleArn: string | null;
}

export const REQUEST_TIMEOUT: number = 20 * SECOND;

interface ClientConfig {
  region: string;
  credentials?: ReturnType<typeof fromTemporaryCredentials>;
  requestHandler: { connectionTimeout: number; requestTimeout: number; throwOnRequestTimeout: boolean };
}

/** One SDK client per region and role, so that assumed credentials are kept until they expire. No secret is stored. */
export function clientsOf<Client>(create: (config: ClientConfig) => Client): (access: AwsAccess) => Client {
  const clients = new Map<string, Client>();
  return ({ region, roleArn }) => {
    if (region === null) throw new Refusal("conflict", "This gateway is not connected to AWS.");
    return clients.getOrInsertComputed(`${region} ${roleArn}`, () =>
      create({
        region,
        credentials: roleArn
          ? fromTemporaryCredentials({
              params: { RoleArn: roleArn, RoleSessionName: "erawatch" },
              clientConfig: { region },
            })
          : undefined,
        requestHandler: { connectionTimeout: 5 * SECOND, requestTimeout: REQUEST_TIMEOUT, throwOnRequestTimeout: true },
      }),
    );
  };
}

/** A call to AWS that failed, in words that say what to do. */
export class AwsFailure extends Refusal {
  /** AWS answered, and did nothing. */
  readonly isDefinite: boolean;
  /** The same call may work later. */
  readonly isPassing: boolean;

  constructor(error: unknown, permission: string) {
    const { name = "", $metadata } = error as { name?: string; $metadata?: { httpStatusCode?: number } };
    const status = $metadata?.httpStatusCode;
    const said = messageOf(error).slice(0, 600);
    const isThrottled = /Throttl|TooManyRequests/.test(name);
    let advice = "";
    if (name === "CredentialsProviderError")
      advice = "The server has no AWS credentials: set AWS_PROFILE, or give it a role. ";
    else if (/AccessDenied/.test(name))
      advice = `The permission ${said.includes("sts:AssumeRole") ? "sts:AssumeRole" : permission} is missing. `;
    else if (isThrottled) advice = "AWS is throttling. ";
    else if (status === undefined) advice = "AWS did not answer. ";
    super("unavailable", `${advice}${name}: ${said}`);

    this.isDefinite = name === "CredentialsProviderError" || (status !== undefined && status >= 400 && status < 500);
    this.isPassing = isThrottled || !this.isDefinite || name === "ConflictException" || /in Updating state/.test(said);
  }
}

export const needing = <Result>(permission: string, call: Promise<Result>): Promise<Result> =>
  call.catch((error: unknown) => Promise.reject(new AwsFailure(error, permission)));
