import { isIPv6 } from "node:net";
import { CliError } from "./errors.ts";

export const LOOPBACK = "127.0.0.1";

export interface Address {
  host?: string;
  port: number;
  publicUrl?: string;
}

/** An address as a URL and a Host header spell it. */
function hostname(host: string): string {
  const url = URL.parse(`http://${isIPv6(host) ? `[${host}]` : host}`);
  if (!url) throw new CliError(`--host ${host} is not an address. Give one such as 0.0.0.0.`);
  return url.hostname;
}

const isWildcard = (host: string): boolean => ["0.0.0.0", "[::]"].includes(hostname(host));

/** Where this machine reaches a server that listens on `host`. */
export function localOrigin(host: string, port: number): string {
  return new URL(`http://${isWildcard(host) ? LOOPBACK : hostname(host)}:${port}`).origin;
}

/** The names that a Host header may carry, against DNS rebinding. Undefined when they cannot be known. */
export function acceptedHostnames(
  { host = LOOPBACK, publicUrl }: Address,
  more: string[] = [],
): string[] | undefined {
  if (isWildcard(host) && !publicUrl && more.length === 0) return undefined;
  const names = new Set(["localhost", LOOPBACK, "[::1]", ...more]);
  if (publicUrl) names.add(new URL(publicUrl).hostname);
  if (!isWildcard(host)) names.add(hostname(host));
  return [...names];
}

export function listenFailure(code: string | undefined, host: string, port: number): CliError {
  return new CliError(
    code === "EADDRINUSE"
      ? `Port ${port} is in use. Stop the program that has it, or choose another with --port (0 picks a free one).`
      : `Cannot listen on ${host}, port ${port} (${code}). Give --host an address of this machine, and --port one above 1023.`,
  );
}
