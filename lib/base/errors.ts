export type ErrorCode =
  | "invalid"
  | "unauthenticated"
  | "forbidden"
  | "notFound"
  | "conflict"
  | "tooLarge"
  | "unsupported"
  | "unreadable"
  | "unavailable";

/** An error whose message is written for the user. Any other error is a bug and is only logged. */
export class Refusal extends Error {
  override readonly name = "Refusal";

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** By name, since the server and Next each bundle their own copy of the class. */
export const isRefusal = (error: unknown): error is Refusal => error instanceof Error && error.name === "Refusal";

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
