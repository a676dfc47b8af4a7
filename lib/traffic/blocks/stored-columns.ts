import type { z } from "zod";
import type { Sighting } from "../sighting";
import { fromColumns } from "./codec";
import { type Columns, factsSchema, senderSchema } from "./schemas";

const blank = ({ shape }: z.ZodObject): object =>
  Object.fromEntries(Object.keys(shape).map((field) => [field, undefined]));

const [NO_SENDER, NO_FACTS] = [blank(senderSchema), blank(factsSchema)];

/** Gives all senders one shape and all facts another, which the engine reads faster. */
export const fromStoredColumns = (columns: Columns): Sighting[] =>
  fromColumns({
    ...columns,
    senders: columns.senders.map((sender) => ({ ...NO_SENDER, ...sender })),
    facts: columns.facts.map((facts) => ({ ...NO_FACTS, ...facts })),
  });
