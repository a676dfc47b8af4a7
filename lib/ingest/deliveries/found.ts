import type { AwsAccess } from "@/lib/gateways/aws/access";
import type { RawGateway } from "@/lib/gateways/aws/configuration";
import type { Delivery } from "../schemas";

export interface Subject extends AwsAccess {
  id: string;
  arn: string;
  account: string;
  configuration: RawGateway;
}

export type Found = Pick<Delivery, "state" | "locations"> & { note?: string };

export const OFF: Found = { state: "off", locations: [] };

export const logGroupIn = (arn: string | undefined): string | undefined => /:log-group:([^:]+)/.exec(arn ?? "")?.[1];

/** Where logs go to these ARNs. In a bucket, AWS writes them under `folders`. */
export function goingTo(arns: string[], folders: string): Found {
  const locations = arns.flatMap((arn) => {
    const bucket = /^arn:[^:]+:s3:::(.+?)\/?$/.exec(arn)?.[1];
    return logGroupIn(arn) ?? (bucket ? `s3://${bucket}/${folders}` : []);
  });
  const stream = arns.map((arn) => /:deliverystream\/(.+)/.exec(arn)?.[1]).find(Boolean);
  const note = stream && `It goes to the Firehose stream ${stream}. Point that at Erawatch, or poll its bucket.`;
  return arns.length > 0 ? { state: "on", locations, note } : OFF;
}
