// Anyone can name an organization in a token, and merely addressing an object makes workerd create its files.
// So an ID from outside is first looked up in the Directory: once in an isolate's life, for one that is real.
import { directoryOf, type Env } from "./env.ts";
import { unauthenticated } from "./tokens.ts";

/** An organization is never removed, and its existence grants nothing, so this is no cached access decision. */
const known = new Set<string>();

const keyOf = (organizationId: string) => `organization:${organizationId}`;

export async function registerOrganization(env: Env, organizationId: string): Promise<void> {
  await directoryOf(env).putRecord({ key: keyOf(organizationId), value: "", expiresAt: null });
}

export async function organizationIds(env: Env): Promise<string[]> {
  return (await directoryOf(env).recordKeys(keyOf(""))).map((key) => key.slice(keyOf("").length));
}

export async function organizationExists(env: Env, organizationId: string): Promise<boolean> {
  if (!known.has(organizationId) && (await directoryOf(env).getRecord(keyOf(organizationId))) !== null)
    known.add(organizationId);
  return known.has(organizationId);
}

export async function requireOrganization(env: Env, organizationId: string): Promise<void> {
  if (!(await organizationExists(env, organizationId))) throw unauthenticated();
}

/** Takes a name in the Directory if it is free. False if another organization has it. */
export async function claimName(env: Env, key: string, organizationId: string): Promise<boolean> {
  const directory = directoryOf(env);
  if (await directory.putRecord({ key, value: organizationId, expiresAt: null }, null)) return true;
  return (await directory.getRecord(key)) === organizationId;
}
