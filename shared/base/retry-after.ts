import { HOUR, MINUTE, SECOND } from "./limits.ts";

const LONGEST_WAIT = 4 * HOUR;

/** The milliseconds that a 429 asks for, in seconds or as a date. A minute if it does not say. */
export function retryAfter(headers: Headers): number {
  const sent = headers.get("retry-after") ?? "";
  const asked = /^\d+(?:\.\d+)?$/.test(sent) ? Number(sent) * SECOND : Date.parse(sent) - Date.now();
  return Number.isNaN(asked) ? MINUTE : Math.ceil(Math.min(Math.max(asked, SECOND), LONGEST_WAIT));
}
