import { HOUR, MINUTE } from "@/lib/base/time";

/*
 * The rules of docs/figures.md, written the slow and obvious way over whole calls: no records, hours, lanes or
 * database. It shares no code with the product. Each call says which sources logged it.
 */

const MODERN = "2026-07-28";
const isOpener = (call) => ["server/discover", "initialize"].includes(call.message.method);
const isCall = (call) => call.message.method.startsWith("tools/");
const works = (call) => isCall(call) && call.status === 200;
const headerOf = (call) => call.headers["mcp-protocol-version"];
const eraOf = (call) => (headerOf(call) === MODERN ? "modern" : "legacy");
const errorOf = (call) => call.answer?.error;
const answerOf = (call) => call.answer?.result?.protocolVersion;
const keyOf = ({ identity }) => identity.tokenId ?? identity.caller;
const appOf = ({ message: { params } }) => {
  const info = params?.clientInfo ?? params?._meta?.["io.modelcontextprotocol/clientInfo"];
  return info && `${info.name} ${info.version}`;
};

const handshakesOf = (connection) => connection.calls.filter((call) => call.message.method === "initialize");
const isDiscovery = (call) => call.message.method === "server/discover" && call.status === 200;
const discovered = (connection) => connection.calls.some(isDiscovery);
const admits = (connection, era) =>
  (era === "modern" && discovered(connection)) ||
  era === (handshakesOf(connection).length > 0 ? "legacy" : eraOf(connection.calls[0]));

function connectionFor(call, connections) {
  const app = appOf(call);
  if (isOpener(call)) {
    const continues = (connection) =>
      connection && call.time - connection.calls[0].time <= 30_000 && !connection.calls.some(works);
    const latestOf = (name) => connections.findLast((each) => each.key === keyOf(call) && each.app === name);
    return [latestOf(app), latestOf(undefined)].find(continues);
  }
  const fitting = connections.filter((each) => admits(each, eraOf(call)) && (!app || each.app === app));
  const { tokenId, caller } = call.identity;
  return (
    fitting.findLast((each) => tokenId && each.key === tokenId) ?? fitting.findLast((each) => each.caller === caller)
  );
}

function versionOf(call, connection, calls) {
  const handshake = call.message.method === "initialize";
  if (handshake) return [answerOf(call) ?? call.message.params.protocolVersion, "stated"];
  if (call.sources.includes("waf") || eraOf(call) === "modern")
    return headerOf(call) ? [headerOf(call), "stated"] : ["2025-03-26", "assumed"];
  if (errorOf(call)?.data) return [errorOf(call).data.requested, "stated"];
  const last = handshakesOf(connection).findLast(answerOf);
  if (!last) return call.sources.includes("application") ? ["2025-era", "era"] : ["unknown", "none"];
  const rivals = calls.filter(
    (other) => keyOf(other) === keyOf(last) && other.time < last.time && other.time > last.time - HOUR,
  );
  return rivals.some((other) => answerOf(other) && answerOf(other) !== answerOf(last))
    ? ["2025-era", "era"]
    : [answerOf(last), "inferred"];
}

function isBlocked({ calls }) {
  const refusesVersion = (call) => errorOf(call)?.data !== undefined;
  const refusesHeaders = (call) => errorOf(call)?.code === -32020;
  const last = calls.findLast((call) => isOpener(call) || works(call) || refusesVersion(call) || refusesHeaders(call));
  if (!last || refusesVersion(last)) return last !== undefined;
  if (calls.some(works)) return false;
  return (
    refusesHeaders(last) ||
    (calls.every(isOpener) && answerOf(last) !== undefined && answerOf(last) !== last.message.params.protocolVersion)
  );
}

function findingsOf(connection, requests, served) {
  const { calls, caller, key } = connection;
  const [first] = calls;
  const name = connection.app?.split(" ")[0] ?? "unnamed";
  const opening = calls.find((call) => isOpener(call) || (call === first && eraOf(call) === "modern"));
  const asked = opening && (opening.message.params.protocolVersion ?? headerOf(opening));
  const modernWork = (call) => works(call) && eraOf(call) === "modern";
  const answered = answerOf(handshakesOf(connection).findLast(answerOf) ?? {});
  const negotiated = answered ?? (discovered(connection) || calls.some(modernWork) ? MODERN : undefined);
  const findings = [];

  const lacksHeader = (call) =>
    call.sources.includes("waf") ? !headerOf(call) : errorOf(call)?.data?.requested === "2025-03-26";
  if (negotiated >= "2025-06-18" && calls.some((call) => isCall(call) && lacksHeader(call)))
    findings.push("missingHeader");
  if (isBlocked(connection)) return [...findings, "blocked"];
  if (!negotiated) return findings;

  const bothAt = Math.max(calls.find(answerOf)?.time, calls.find(isDiscovery)?.time);
  const replicaWorked = requests.some(
    ({ call }) => modernWork(call) && keyOf(call) === key && call.time > bothAt && call.time <= first.time + HOUR,
  );
  if (answered && discovered(connection) && (calls.some(modernWork) || replicaWorked)) return findings;

  const own = requests.filter((request) => request.client === name);
  const firstSeen = (build) =>
    Math.min(...own.filter((request) => request.build === build).map(({ call }) => call.time));
  const build = connection.app?.split(" ")[1];
  const regressed = own.some(
    (request) =>
      works(request.call) &&
      request.call.identity.caller === caller &&
      request.call.time < first.time &&
      served.includes(request.version) &&
      request.version > negotiated &&
      (request.build === build || firstSeen(request.build) < firstSeen(build)),
  );
  if (regressed || served.some((version) => version > negotiated && version <= asked))
    return [...findings, "downgrade"];
  return asked > negotiated ? [...findings, "fallback"] : findings;
}

/** For calls that have precise, distinct times, and CloudTrail or only WAF among their sources. */
export function naiveTraffic(allCalls, served) {
  const calls = allCalls.filter(({ sources }) => sources.includes("cloudtrail")).sort((a, b) => a.time - b.time);
  const connections = [];
  const joined = calls.map((call) => {
    let connection = connectionFor(call, connections);
    if (!connection) {
      connection = { key: keyOf(call), caller: call.identity.caller, calls: [] };
      connections.push(connection);
    }
    if (!connection.app && appOf(call) && (isOpener(call) || connection.calls.length === 0))
      connection.app = appOf(call);
    connection.calls.push(call);
    return connection;
  });

  const requests = calls.map((call, i) => {
    const connection = joined[i];
    const [client = "unnamed", build] = (appOf(call) ?? connection.app)?.split(" ") ?? [];
    const [version, basis] = versionOf(call, connection, calls);
    return { call, client, build, version, basis, working: works(call) };
  });
  const loneWaf = allCalls.filter(
    (call) => !calls.includes(call) && !calls.some((other) => Math.abs(other.time - call.time) <= 5 * MINUTE),
  );
  return {
    requests,
    loneWaf,
    findings: connections
      .flatMap((connection) =>
        findingsOf(connection, requests, served).map((kind) => `${connection.calls[0].time} ${kind}`),
      )
      .sort(),
  };
}
