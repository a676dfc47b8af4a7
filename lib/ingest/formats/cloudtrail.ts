import { iso } from "@/lib/base/time";
import { SOURCE_KINDS } from "@/lib/traffic/source-kinds";
import { fingerprintOf } from "./fingerprint";
import type { Format, Reading } from "./format";
import { readAnswer, readRequest } from "./json-rpc";
import { time } from "./time";
import { callerOf, gatewayOf, httpStatus, idText, isObject, type Json, list, object, text } from "./values";

const EVENT_SOURCE = "bedrock-agentcore.amazonaws.com";
const INVOCATIONS: readonly unknown[] = ["InvokeGateway", "InvokeMcp"];

/** Who called UpdateGateway, if this is a successful call of it. The session name stays: it is often the person's. */
export function gatewayUpdateIn(record: Json): { gateway: string; at: string; by: string } | undefined {
  if (record.eventSource !== EVENT_SOURCE || record.eventName !== "UpdateGateway" || record.errorCode != null)
    return undefined;
  const gateway = gatewayOf(object(record.requestParameters).gatewayIdentifier);
  const { arn, invokedBy } = object(record.userIdentity);
  const by = idText(arn ?? invokedBy);
  return gateway && by ? { gateway, at: iso(time(record.eventTime, "eventTime")), by } : undefined;
}

export const cloudTrail: Format = {
  source: "cloudtrail",

  recognises: (record) => "eventSource" in record && "eventName" in record,

  read(record) {
    if (record.eventSource !== EVENT_SOURCE || !INVOCATIONS.includes(record.eventName)) return undefined;
    const claims = object(object(object(record.additionalEventData).jwt).claims);
    const response = object(record.responseElements);
    const reading: Reading = {
      gateway: list(record.resources)
        .map((resource) => gatewayOf(object(resource).ARN))
        .find(Boolean),
      requestId: idText(record.requestID ?? record.eventID),
      time: time(record.eventTime, "eventTime"),
      sender: {
        caller: callerOf(claims.sub ?? claims.client_id ?? object(record.userIdentity).arn),
        issuer: idText(claims.iss),
        token: fingerprintOf(claims.jti),
        userAgent: text(record.userAgent),
      },
      facts: { sources: SOURCE_KINDS.cloudtrail.bit, status: httpStatus(response.statusCode) },
    };
    reading.coarse = reading.time % 1000 === 0;
    // IAM turns a caller away before the gateway answers.
    if (String(record.errorCode).startsWith("AccessDenied")) reading.facts.status ??= 403;

    const { body } = object(record.requestParameters);
    if (isObject(body)) {
      if (body.jsonrpc === undefined && body.method === undefined && Object.keys(body).length > 0)
        reading.facts.foreign = true;
      readRequest(reading, body);
      // Not "whole": CloudTrail redacts, and nothing shows that it leaves _meta alone.
      reading.facts.bodySeen = true;
    }
    readAnswer(reading, object(response.body));
    return reading;
  },
};
