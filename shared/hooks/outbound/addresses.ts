import ipaddr from "ipaddr.js";
import { listOf } from "../../base/variables.ts";
import type { Env } from "../../call/env.ts";

/**
 * Why an event may not go to a URL, or undefined if it may. A name that resolves to a private address is
 * stopped later, by the network that the Worker runs on.
 */
export function addressProblem(env: Env, text: string): string | undefined {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol)) return "must be an HTTPS URL";
  if (url.username || url.password) return "cannot hold a user name or password. Check the signature instead";
  const host = url.hostname.replace(/^\[(.*)\]$/, "$1");
  const allowed = listOf(env.BONDPAD_ALLOWED_HOSTS?.toLowerCase());
  if (allowed.includes(host) || allowed.includes(url.hostname)) return undefined;

  const isPrivate = ipaddr.isValid(host)
    ? ipaddr.process(host).range() !== "unicast"
    : /(?:^|\.)localhost\.?$/.test(host);
  const unless = "unless the operator lists its host in BONDPAD_ALLOWED_HOSTS";
  if (isPrivate) return `cannot be a private address, ${unless}`;
  return url.protocol === "https:" ? undefined : `must be HTTPS, ${unless}`;
}
