import type { Json } from "../formats/values";

/** The time, the level and the scope. A pod's name may stand before them, and pasting turns tabs into spaces. */
export const AGENTGATEWAY_LINE =
  /^[^{"]{0,300}?(\d{4}-\d\d-\d\dT[\d:.]+Z)\s+(trace|debug|info|warn|error)\s+([\w:]+)\s/;

const KEY = /([\w.-]{1,200})=/y;

/** A value is quoted, or is JSON that an operator added, or runs to the next blank. */
function endOfValue(line: string, start: number): number {
  const isStructured = /["{[]/.test(line.charAt(start));
  let [depth, inString] = [0, false];
  for (let at = start; at < line.length; at++) {
    const char = line.charAt(at);
    if (char <= " " && depth <= 0 && !inString) return at;
    if (!isStructured) continue;
    if (inString && char === "\\") at++;
    else if (char === '"') inString = !inString;
    else if (!inString) depth += "{[".includes(char) ? 1 : "}]".includes(char) ? -1 : 0;
  }
  return line.length;
}

/** A line of agentgateway's text log, as its JSON log would have it. */
export function readAgentgatewayLine(line: string): Json | undefined {
  const [start, time, level, scope] = AGENTGATEWAY_LINE.exec(line) ?? [];
  if (start === undefined) return undefined;
  const fields = new Map<string, unknown>(Object.entries({ time, level, scope }));
  for (let at = start.length; scope === "request" && at < line.length;) {
    KEY.lastIndex = at;
    const key = KEY.exec(line)?.[1];
    const from = key === undefined ? at : KEY.lastIndex;
    const to = endOfValue(line, from);
    // Text from a client can imitate a field only after the gateway has written the real one.
    if (key !== undefined && !fields.has(key))
      fields.set(
        key,
        line[from] === '"' ? line.slice(from + 1, to - 1).replace(/\\(["\\])/g, "$1") : line.slice(from, to),
      );
    at = to + 1;
  }
  return Object.fromEntries(fields);
}
