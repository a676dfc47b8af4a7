/** For what mostly recurs from one record to the next, such as the gateway and the request. */
export function rememberingLast<Given, Result>(compute: (given: Given) => Result): (given: Given) => Result {
  let last: { given: Given; result: Result } | undefined;
  return (given) => {
    if (last === undefined || last.given !== given) last = { given, result: compute(given) };
    return last.result;
  };
}

const MAX_REMEMBERED = 5000;

/** For what recurs among many others, such as a token. */
export function remembering<Result>(compute: (given: string) => Result): (given: string) => Result {
  const results = new Map<string, Result>();
  return (given) => {
    const known = results.get(given);
    if (known !== undefined) return known;
    // A piece of a string keeps the whole of it alive, so what is kept is made from a copy.
    const copy = structuredClone(given);
    const result = compute(copy);
    if (results.size >= MAX_REMEMBERED) results.clear();
    results.set(copy, result);
    return result;
  };
}
