import { spawn } from "node:child_process";
import { CliError, errorMessage } from "../base/errors.ts";
import { type OutputOptions, print, printJson, say } from "../base/terminal.ts";
import { findServer, limitOf, parseServerUrl } from "../client/find-server.ts";
import { replaceLogin } from "../client/login-store.ts";
import { beginLogin, revoke } from "../client/oauth.ts";
import type { Login } from "../client/saved-login.ts";
import { listenOnLoopback } from "../login/loopback.ts";
import { narrowingOf } from "../login/narrowing.ts";

export interface LoginOptions extends OutputOptions {
  browser: boolean;
  timeout: number;
}

/** Where to log in when no address is given. It keeps the limits that the variable or the last login has. */
function usualAddress(): string {
  const named = process.env.BONDPAD_URL;
  const limit = named && URL.canParse(named) && limitOf(named);
  if (limit) return limit;
  const { url, login: last } = findServer();
  return last?.limitedTo ?? url;
}

export async function login(given: string | undefined, options: LoginOptions): Promise<void> {
  const address = given ?? usualAddress();
  const url = parseServerUrl(address, "That");
  const [narrowing, limitedTo] = [narrowingOf(address), limitOf(address)];
  const loopback = await listenOnLoopback();
  try {
    const { authorizationUrl, state, finish } = await beginLogin(url, loopback.redirectUri, narrowing);
    say(`Open this address in a browser on this machine, and allow access:\n\n${authorizationUrl}\n`);
    if (options.browser && process.stderr.isTTY) openBrowser(authorizationUrl);
    const previous = await loopback.receive(state, options.timeout, async (answer) =>
      replaceLogin({ ...(await finish(answer)), limitedTo }),
    );
    if (previous) await revokeForgotten(previous).catch((error: unknown) => say(errorMessage(error)));
  } finally {
    loopback.close();
  }
  if (process.env.BONDPAD_TOKEN) say("BONDPAD_TOKEN is set, and commands use it instead of this login.");
  if (options.json) printJson({ url });
  else print(`Logged in to ${limitedTo ?? url}.`);
}

export async function logout({ json }: OutputOptions): Promise<void> {
  // It is forgotten first, so that a server that is gone for good cannot keep one logged in.
  const previous = await replaceLogin();
  if (previous) await revokeForgotten(previous);
  if (json) printJson({ url: previous?.url ?? null });
  else print(previous ? `Logged out of ${previous.url}.` : "You were not logged in.");
}

async function revokeForgotten(forgotten: Login): Promise<void> {
  try {
    await revoke(forgotten);
  } catch (error) {
    throw new CliError(
      `The login to ${forgotten.url} is forgotten here, but was not revoked. Revoke it at ${forgotten.url}/console/devices.\n${errorMessage(error)}`,
    );
  }
}

function openBrowser(url: string): void {
  spawn(process.platform === "darwin" ? "open" : "xdg-open", [url], { stdio: "ignore", detached: true })
    .on("error", () => say("No browser could be started. Open the address yourself."))
    .unref();
}
