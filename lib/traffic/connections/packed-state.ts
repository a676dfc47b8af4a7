import type { Connection, Ending, Progress, Segment, Step } from "./connection";

/* A segment's state as stored. There is one for each connection, so names of fields would be most of the database. */

type Negotiation = Omit<Connection, "id" | "eras" | "caller" | "token" | "session" | "name" | "build">;

/** Zero stands for "absent" wherever it cannot be a value. */
type Maybe<Value> = Value | 0;
type Flag = 0 | 1;
type PackedStep = [Maybe<string>, Maybe<string>, Maybe<number>, Maybe<string>, Flag, number?];
type PackedEnding = Flag | [Exclude<Ending, "open">["kind"], number, Maybe<PackedStep>];

export type PackedState = [
  openedAt: number,
  lastStepAt: number,
  steps: PackedStep[],
  asked: Maybe<string>,
  answered: Maybe<string>,
  discovered: Maybe<string>,
  supported: Maybe<string[]>,
  cause: Maybe<string>,
  implicit: Flag,
  disputed: Flag,
  followUps: Progress["followUps"],
  worked: Flag,
  headerless: Flag,
  modernCall: Maybe<string>,
  ending: PackedEnding,
];

const flag = (value: unknown): Flag => (value ? 1 : 0);
const isSet = (value: Flag): true | undefined => value === 1 || undefined;
const present = <Value>(value: Maybe<Value>): Value | undefined => (value === 0 ? undefined : value);

function packStep({ method, version, status, answered, refused, code }: Step): PackedStep {
  const step: PackedStep = [method ?? 0, version ?? 0, status ?? 0, answered ?? 0, flag(refused)];
  if (code !== undefined) step.push(code);
  return step;
}

const unpackStep = ([method, version, status, answered, refused, code]: PackedStep): Step => ({
  method: present(method),
  version: present(version),
  answered: present(answered),
  status: present(status),
  code,
  refused: isSet(refused),
});

function packEnding(ending: Ending | undefined, slice: number): PackedEnding {
  if (typeof ending !== "object") return flag(ending);
  return [ending.kind, ending.since - slice, ending.step ? packStep(ending.step) : 0];
}

function unpackEnding(ending: PackedEnding, slice: number): Ending | undefined {
  if (typeof ending === "number") return ending ? "open" : undefined;
  const [kind, since, step] = ending;
  return { kind, step: step ? unpackStep(step) : undefined, since: slice + since };
}

export function packState({ slice, connection, progress }: Segment): PackedState {
  const { openedAt, lastStepAt = openedAt } = connection;
  return [
    openedAt - slice,
    lastStepAt - openedAt,
    connection.steps.map(packStep),
    connection.asked ?? 0,
    connection.answered ?? 0,
    connection.discovered ?? 0,
    connection.supported ?? 0,
    connection.cause ?? 0,
    flag(connection.implicit),
    flag(connection.disputed),
    progress.followUps,
    flag(progress.worked),
    flag(progress.headerless),
    progress.modernCall ?? 0,
    packEnding(progress.ending, slice),
  ];
}

export function unpackState(state: PackedState, slice: number): { negotiation: Negotiation; progress: Progress } {
  const [openedAt, lastStepAt, steps, asked, answered, discovered, supported, cause, implicit, disputed, ...rest] =
    state;
  const [followUps, worked, headerless, modernCall, ending] = rest;
  return {
    negotiation: {
      openedAt: slice + openedAt,
      lastStepAt: slice + openedAt + lastStepAt,
      steps: steps.map(unpackStep),
      asked: present(asked),
      answered: present(answered),
      discovered: present(discovered),
      supported: present(supported),
      cause: present(cause),
      implicit: isSet(implicit),
      disputed: isSet(disputed),
    },
    progress: {
      followUps,
      worked: isSet(worked),
      headerless: isSet(headerless),
      modernCall: present(modernCall),
      ending: unpackEnding(ending, slice),
    },
  };
}
