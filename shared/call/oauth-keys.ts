// The OAuth library starts every token and storage key with a user ID of Bondpad's choosing. Bondpad gives
// it the organization and the connection, so that both lead straight to the Organization.
const ID = "[0-9a-f-]{36}";
const KEY = new RegExp(`^(grant|token):(${ID})_(${ID}):`);
const TOKEN = new RegExp(`^((${ID})_${ID}:[\\w-]{1,64}):[\\w-]{1,64}$`);

export const grantHolder = (organizationId: string, connectionId: string): string =>
  `${organizationId}_${connectionId}`;

/** The organization and connection that a storage key belongs to. A client's key belongs to none. */
export function readKey(key: string) {
  const [, kind, organizationId, connectionId] = KEY.exec(key) ?? [];
  return organizationId && connectionId
    ? { isGrant: kind === "grant", organizationId, connectionId }
    : undefined;
}

/** An access token's organization, and the key under which the library stored it. */
export function readOAuthToken(token: string, tokenHash: string) {
  const [, grant, organizationId] = TOKEN.exec(token) ?? [];
  return grant && organizationId ? { organizationId, recordKey: `token:${grant}:${tokenHash}` } : undefined;
}
