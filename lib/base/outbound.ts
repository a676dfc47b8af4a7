import { lookup } from "node:dns";
import { request as plainRequest } from "node:http";
import { request as secureRequest } from "node:https";
import type { LookupFunction } from "node:net";
import { Readable } from "node:stream";
import ipaddr from "ipaddr.js";
import { limited } from "./bytes";
import { isRefusal, messageOf, Refusal } from "./errors";

const REFUSED_RANGES = ["linkLocal", "unspecified", "multicast", "broadcast", "metadata"];
/** The metadata services of AWS, Google and Alibaba that are not link-local. */
const METADATA = ["fd00:ec2::/32", "fd20:ce::254/128", "100.100.100.200/32"].map(ipaddr.parseCIDR);
const NAT64 = ipaddr.IPv6.parseCIDR("64:ff9b::/96");

/** Link-local addresses hand out a cloud machine's credentials. Private ones are allowed: gateways and receivers live there. */
export function isRefusedAddress(host: string): boolean {
  const bare = host.replace(/^\[|\]$/g, "");
  if (!ipaddr.isValid(bare)) return false;
  const address = ipaddr.process(bare);
  if (address instanceof ipaddr.IPv6 && address.match(NAT64))
    return isRefusedAddress(address.toByteArray().slice(12).join("."));
  return REFUSED_RANGES.includes(ipaddr.subnetMatch(address, { metadata: METADATA }, address.range()));
}

const refusalOf = (host: string): Refusal =>
  new Refusal("invalid", `${host} is a link-local or reserved address, which Erawatch does not call.`);

/** Judges the addresses that the connection will use, so that a name cannot change its answer after a check. */
export const guardedLookup: LookupFunction = (host, options, done) =>
  lookup(host, options, (error, found, family) => {
    const addresses = error ? [] : typeof found === "string" ? [found] : found.map(({ address }) => address);
    done(addresses.some(isRefusedAddress) ? refusalOf(host) : error, found, family);
  });

export interface Outgoing {
  headers: Record<string, string>;
  body: string;
  /** For the whole exchange, the answer's body included. */
  timeout: number;
  /** Of the answer's body, which fails past it. */
  maxBytes: number;
}

export interface Incoming {
  status: number;
  headers: NodeJS.Dict<string | string[]>;
  /** Read it or destroy it. */
  body: Readable;
}

/** Posts to an address that a person gave. It follows no redirect, so what is sent reaches that host alone. */
export function post(address: string, { headers, body, timeout, maxBytes }: Outgoing): Promise<Incoming> {
  const url = new URL(address);
  if (isRefusedAddress(url.hostname)) return Promise.reject(refusalOf(url.hostname));
  const signal = AbortSignal.timeout(timeout);
  return new Promise((resolve, reject) => {
    const send = url.protocol === "https:" ? secureRequest : plainRequest;
    send(url, { method: "POST", headers, signal, lookup: guardedLookup, agent: false }, (answer) => {
      const stream = Readable.from(limited(answer, maxBytes, "answer")).on("close", () => answer.destroy());
      resolve({ status: answer.statusCode ?? 0, headers: answer.headers, body: stream });
    })
      .on("error", (error: NodeJS.ErrnoException) => {
        const cause = signal.aborted ? `no answer in ${timeout / 1000} seconds` : messageOf(error) || error.code;
        reject(isRefusal(error) ? error : new Refusal("unavailable", `Cannot reach ${url.host}: ${cause}.`));
      })
      .end(body);
  });
}
