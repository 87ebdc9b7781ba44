import { CallError } from "./errors.ts";

/** The deployment's settings. `docs/operators/configuration.md` describes each. */
export interface Variables {
  BONDPAD_SECRET?: string;
  BONDPAD_PREVIOUS_SECRET?: string;
  BONDPAD_PUBLIC_URL?: string;
  BONDPAD_HOSTNAMES?: string;
  BONDPAD_ALLOWED_ORIGINS?: string;
  BONDPAD_ALLOWED_HOSTS?: string;
  BONDPAD_PUBLIC_RATE?: string;
  BONDPAD_CLIENT_METADATA?: string;
  BONDPAD_LOG?: string;
  BONDPAD_DISABLED_GROUPS?: string;
  BONDPAD_DISABLED_TOOLS?: string;
  BONDPAD_WORKSPACE_BYTES?: string;
  BONDPAD_WORKSPACE_FILES?: string;
  BONDPAD_MAX_PROJECTS?: string;
  BONDPAD_RUNTIME_IDLE_MINUTES?: string;
  BONDPAD_STORAGE_GUIDANCE?: string;
  BONDPAD_PLAN_URL?: string;
  BONDPAD_GITHUB_URL?: string;
  BONDPAD_GITHUB_CLIENT_ID?: string;
  BONDPAD_GITHUB_CLIENT_SECRET?: string;
  BONDPAD_GITHUB_APP_SLUG?: string;
  BONDPAD_GITLAB_URL?: string;
  BONDPAD_GITLAB_CLIENT_ID?: string;
  BONDPAD_GITLAB_CLIENT_SECRET?: string;
  BONDPAD_PROVIDER_TIMEOUT_SECONDS?: string;
  BONDPAD_AI_OPENAI_URL?: string;
  BONDPAD_AI_ANTHROPIC_URL?: string;
  BONDPAD_AI_GOOGLE_URL?: string;
  BONDPAD_AI_COMPATIBLE_URL?: string;
  BONDPAD_AI_EFFORTS?: string;
  BONDPAD_AI_TIMEOUT_SECONDS?: string;
  BONDPAD_SLACK_URL?: string;
  BONDPAD_SLACK_SIGNING_SECRET?: string;
  BONDPAD_SLACK_APP_ID?: string;
  BONDPAD_SLACK_CLIENT_ID?: string;
  BONDPAD_SLACK_CLIENT_SECRET?: string;
}

export function deploymentSecret(env: Variables): string {
  if (env.BONDPAD_SECRET && env.BONDPAD_SECRET.length >= 32) return env.BONDPAD_SECRET;
  throw misconfigured("BONDPAD_SECRET", "a random text of 32 characters or more");
}

/** Splits a setting at commas and white space. */
export function listOf(text: string | undefined): string[] {
  return text?.split(/[\s,]+/).filter(Boolean) ?? [];
}

type CountVariable =
  | "BONDPAD_WORKSPACE_BYTES"
  | "BONDPAD_WORKSPACE_FILES"
  | "BONDPAD_MAX_PROJECTS"
  | "BONDPAD_RUNTIME_IDLE_MINUTES"
  | "BONDPAD_PROVIDER_TIMEOUT_SECONDS"
  | "BONDPAD_AI_TIMEOUT_SECONDS"
  | "BONDPAD_PUBLIC_RATE";

export function countOf(env: Variables, name: CountVariable): number | undefined {
  const text = env[name];
  if (text === undefined || text === "") return undefined;
  if (!/^\d{1,15}$/.test(text)) throw misconfigured(name, "a whole number");
  return Number(text);
}

export function misconfigured(variable: keyof Variables, expected: string): CallError {
  return new CallError(
    "UNAVAILABLE",
    `This deployment is not set up. Its operator must set ${variable} to ${expected}.`,
  );
}

/** Plain HTTP is allowed only to a host that the operator has listed. */
export const allowsHttp = (env: Variables, { hostname }: URL): boolean =>
  listOf(env.BONDPAD_ALLOWED_HOSTS).includes(hostname);

/** Whether credentials may be sent to a URL: it is HTTPS or allowed HTTP, with no user, query or fragment. */
export function isServiceUrl(env: Variables, url: URL): boolean {
  const schemes = allowsHttp(env, url) ? /^https?:$/ : /^https:$/;
  return schemes.test(url.protocol) && url.href === url.origin + url.pathname;
}

/** The base URL of an outside service, without a final slash. `variable` is the setting that it came from. */
export function serviceUrl(env: Variables, variable: keyof Variables, text: string): string {
  const url = URL.parse(text);
  if (url && isServiceUrl(env, url)) return url.href.replace(/\/+$/, "");
  throw misconfigured(variable, "an HTTPS URL, or an HTTP one whose host is in BONDPAD_ALLOWED_HOSTS");
}
