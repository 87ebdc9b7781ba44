import type { MiddlewareHandler } from "hono";
import {
  type EdgeContext,
  type EdgeEnv,
  requestIdOf,
  requireKnownHost,
} from "../../../shared/edge/http/edge.ts";

const POLICY =
  "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; frame-ancestors 'none'";

/** Pages run no script and load nothing from another host. `formTargets` are where a form's redirect may lead. */
export function setContentPolicy(c: EdgeContext, ...formTargets: string[]): void {
  const formAction = ["'self'", ...formTargets].join(" ");
  c.header("content-security-policy", `${POLICY}; form-action ${formAction}`);
}

/** Lets a page run a script of the console's own: the file page's, a live page's, or the waveform viewer. */
export function allowOwnScript(c: EdgeContext): void {
  c.header("content-security-policy", `${POLICY}; form-action 'self'; script-src 'self'; connect-src 'self'`);
}

export const pageHeaders: MiddlewareHandler<EdgeEnv> = (c, next) => {
  setContentPolicy(c);
  c.header("x-content-type-options", "nosniff");
  c.header("referrer-policy", "same-origin");
  c.header("cache-control", "no-store");
  c.header("x-request-id", requestIdOf(c));
  requireKnownHost(c);
  return next();
};
