import type { MiddlewareHandler } from "hono";
import {
  type EdgeContext,
  type EdgeEnv,
  requestIdOf,
  requireKnownHost,
} from "../../../shared/edge/http/edge.ts";

/** Pages run no script, load nothing from another host, and send their forms only here. */
const POLICY =
  "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; frame-ancestors 'none'; form-action 'self'";

/** Lets a page run a script of the console's own: the file page's, a live page's, or the waveform viewer. */
export function allowOwnScript(c: EdgeContext): void {
  c.header("content-security-policy", `${POLICY}; script-src 'self'; connect-src 'self'`);
}

export const pageHeaders: MiddlewareHandler<EdgeEnv> = (c, next) => {
  c.header("content-security-policy", POLICY);
  c.header("x-content-type-options", "nosniff");
  c.header("referrer-policy", "same-origin");
  c.header("cache-control", "no-store");
  c.header("x-request-id", requestIdOf(c));
  requireKnownHost(c);
  return next();
};
