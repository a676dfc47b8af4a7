import { fingerprint } from "@/lib/base/digest";
import { SOURCE_KINDS } from "@/lib/traffic/source-kinds";
import type { Format, Reading } from "./format";
import { readAnswer, readRequest } from "./json-rpc";
import { callerOf, gatewayOf, httpStatus, idText, isObject, list, object, text, time } from "./values";

const INVOCATIONS: readonly unknown[] = ["InvokeGateway", "InvokeMcp"];

export const cloudTrail: Format = {
  source: "cloudtrail",

  recognises: (record) => "eventSource" in record && "eventName" in record,

  read(record) {
    if (record.eventSource !== "bedrock-agentcore.amazonaws.com" || !INVOCATIONS.includes(record.eventName))
      return undefined;
    const claims = object(object(object(record.additionalEventData).jwt).claims);
    const response = object(record.responseElements);
    const tokenId = idText(claims.jti);
    const reading: Reading = {
      gateway: list(record.resources)
        .map((resource) => gatewayOf(object(resource).ARN))
        .find(Boolean),
      requestId: idText(record.requestID ?? record.eventID),
      time: time(record.eventTime, "eventTime"),
      sender: {
        caller: callerOf(claims.sub ?? claims.client_id ?? object(record.userIdentity).arn),
        issuer: idText(claims.iss),
        token: tokenId && fingerprint(tokenId),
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
