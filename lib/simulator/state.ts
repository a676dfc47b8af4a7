import { z } from "zod";
import type { RawGateway } from "@/lib/gateways/aws/configuration";

/** What the simulator can be told to get wrong. A count is used up by the calls that it affects. */
export const faultsSchema = z.strictObject({
  throttle: z.int().min(0).default(0),
  failUpdate: z.int().min(0).default(0),
  loseReply: z.int().min(0).default(0),
  unknownField: z.boolean().default(false),
  refuseAdding: z.boolean().default(false),
  /** An update also resets the policy engine, as a bug on AWS's side might. */
  dropPolicyEngine: z.boolean().default(false),
  denyLogs: z.boolean().default(false),
  /** How long a record takes to appear in CloudWatch. */
  logDelayMs: z.int().min(0).default(0),
  updateMs: z.int().min(0).default(1500),
});
export type Faults = z.output<typeof faultsSchema>;

export interface LogEvent {
  eventId: string;
  timestamp: number;
  ingestionTime: number;
  message: string;
}

export class State {
  readonly gateways = new Map<string, RawGateway>();
  readonly logGroups = new Map<string, LogEvent[]>();
  faults: Faults = faultsSchema.parse({});
  /** The bodies of the updates that were accepted. */
  readonly updates: RawGateway[] = [];

  spend(fault: "throttle" | "failUpdate" | "loseReply"): boolean {
    if (this.faults[fault] === 0) return false;
    this.faults[fault]--;
    return true;
  }
}

/** An error in AWS's wire format. */
export const awsError = (status: number, type: string, message: string): Response =>
  Response.json({ __type: type, message }, { status, headers: { "x-amzn-errortype": type } });
