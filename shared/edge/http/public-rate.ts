import { rateLimited } from "../../base/errors.ts";
import { countOf } from "../../base/variables.ts";
import { directoryOf } from "../../call/env.ts";
import type { EdgeContext } from "./edge.ts";

/** Multiples of the operator's rate. A chat platform refreshes many people's tokens from a few addresses. */
const SHARES = { "sign-in": 1, authorize: 2, register: 1, operator: 1, token: 10, hook: 10, transfer: 100 };

/** Limits a route that needs no token, for each address. */
export async function limitPublicRate(c: EdgeContext, route: keyof typeof SHARES): Promise<void> {
  const perMinute = (countOf(c.env, "BONDPAD_PUBLIC_RATE") ?? 60) * SHARES[route];
  const address = networkOf(c.req.header("cf-connecting-ip") ?? "");
  if (await directoryOf(c.env).allows(`${route} ${address}`, perMinute || Infinity)) return;
  throw rateLimited("Too many requests came from your address.");
}

/** One IPv6 subscriber has a whole /64. */
function networkOf(address: string): string {
  if (address.includes(".")) return address;
  const [start = [], end = []] = address.split("::").map((part) => part.split(":").filter(Boolean));
  return [...start, ...Array.from({ length: 8 - start.length - end.length }, () => "0"), ...end]
    .slice(0, 4)
    .join(":");
}
