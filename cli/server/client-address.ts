// Whose request it is, for the limits that count by address.
import { BlockList, isIP } from "node:net";
import { listOf } from "../../shared/base/variables.ts";
import { CliError } from "../base/errors.ts";

const familyOf = (address: string) => (isIP(address) === 6 ? "ipv6" : "ipv4");
const unmapped = (address: string) => address.trim().replace(/^::ffff:(?=.*\.)/i, "");

/** Reads addresses and ranges such as `127.0.0.1,10.0.0.0/8`. */
export function trustedProxies(text?: string): BlockList {
  const trusted = new BlockList();
  for (const entry of listOf(text)) {
    // A range of all addresses is refused, since any caller could then choose its own.
    const [, address = "", prefix] = /^([^/]+)(?:\/([1-9]\d*))?$/.exec(entry) ?? [];
    const bits = isIP(address) === 6 ? 128 : 32;
    if (!isIP(address) || Number(prefix) > bits) {
      throw new CliError(
        `--trust-proxy cannot use ${entry}. Give your proxy's address or range, as in 127.0.0.1 or 10.0.0.0/24.`,
      );
    }
    trusted.addSubnet(address, Number(prefix ?? bits), familyOf(address));
  }
  return trusted;
}

/** Each proxy appends its own caller, so only the entries that trusted ones wrote, from the end, are believed. */
export function clientAddress(peer: string, forwardedFor: string, trusted: BlockList): string {
  let client = unmapped(peer);
  for (const hop of forwardedFor.split(",").map(unmapped).toReversed()) {
    if (!isIP(hop) || !trusted.check(client, familyOf(client))) break;
    client = hop;
  }
  return client;
}
