import { Webhook } from "standardwebhooks";
import { isRefusal, messageOf } from "@/lib/base/errors";
import { type Incoming, post } from "@/lib/base/outbound";
import { SECOND } from "@/lib/base/time";
import type { AlertChannel, AlertDelivery } from "@/lib/generated/prisma/client";
import { unseal } from "./destination";

export const TIMEOUT: number = 10 * SECOND;

export interface Attempt {
  /** `pending` if another attempt may do better. */
  state: AlertDelivery["state"];
  outcome: string;
  /** Milliseconds, if the receiver asked for a pause. */
  retryAfter?: number;
}

type Message = Pick<AlertDelivery, "messageId" | "body">;

/** As standardwebhooks.com specifies. */
function signature(secret: string, { messageId, body }: Message): Record<string, string> {
  const now = new Date();
  return {
    "webhook-id": messageId,
    "webhook-timestamp": String(Math.floor(+now / SECOND)),
    "webhook-signature": new Webhook(secret).sign(messageId, now, body),
  };
}

function attemptFrom({ status, headers }: Incoming): Attempt {
  const outcome = `HTTP ${status}`;
  if (status < 300) return { state: "delivered", outcome };
  if (status < 400) return { state: "failed", outcome: `${outcome}: redirects are not followed` };
  if (status < 500 && status !== 408 && status !== 429) return { state: "failed", outcome };
  return { state: "pending", outcome, retryAfter: Number(headers["retry-after"]) * SECOND || undefined };
}

/** The answer's body is never read, so a channel cannot be used to look into the network. */
export async function attempt({ sealed }: AlertChannel, message: Message): Promise<Attempt> {
  try {
    const { url, secret } = await unseal(sealed);
    const headers = {
      "content-type": "application/json",
      "user-agent": "Erawatch",
      ...(secret && signature(secret, message)),
    };
    const answer = await post(url, { headers, body: message.body, timeout: TIMEOUT, maxBytes: 0 });
    answer.body.destroy();
    return attemptFrom(answer);
  } catch (error) {
    return {
      state: isRefusal(error) && error.code === "unavailable" ? "pending" : "failed",
      outcome: messageOf(error),
    };
  }
}
