// Connecting a Git provider, which only a person in a browser can do. These have no route under /admin.
import { generateRandomCodeVerifier } from "oauth4webapi";
import { z } from "zod";
import { defineAdminAction } from "../../shared/edge/actions/admin.ts";
import {
  authorizeUrl,
  exchangeCode,
  providerCallbackUrl,
  revokeAccessToken,
} from "../../shared/providers/authorization.ts";
import { apiOf, clientWith } from "../../shared/providers/client.ts";
import { hostOf, provider } from "../../shared/providers/hosts.ts";
import { sealState, unsealState } from "../../shared/providers/state.ts";
import { requireProviderAccess } from "../../shared/providers/user-clients.ts";
import { inConsole } from "../internal/access.ts";

export const beginConnecting = defineAdminAction({
  path: "providers/begin",
  description: "Give the address at which a provider asks for your consent.",
  ...inConsole,
  effect: "read",
  input: { provider },
  output: { url: z.string() },
  prepare(args, { connection, env, call }) {
    requireProviderAccess(connection);
    const host = hostOf(env, args.provider);
    const verifier = generateRandomCodeVerifier();
    const state = sealState(env, connection.id, host, verifier);
    return authorizeUrl(host, providerCallbackUrl(call.origin, host.provider), state, verifier);
  },
  run: (_, __, url) => ({ url }),
});

export const connectProvider = defineAdminAction({
  path: "providers/connect",
  description: "Trade a provider's code for tokens, and keep them.",
  ...inConsole,
  effect: "external",
  input: { provider, code: z.string().max(2048), state: z.string().max(2048) },
  output: {},
  detail: (args) => ({ provider: args.provider }),
  async prepare({ code, state, ...args }, { connection, env, call }) {
    const host = hostOf(env, args.provider);
    const verifier = unsealState(env, connection.id, host, state);
    const redirectUri = providerCallbackUrl(call.origin, host.provider);
    const tokens = await exchangeCode(host, redirectUri, code, verifier);
    const name = await apiOf(host).accountName(clientWith(host, tokens.accessToken));
    return { host, name, redirectUri, tokens };
  },
  run(_, { organization, principal }, { host, name, redirectUri, tokens }) {
    organization.providerAccounts.connect(principal.userId, host, name, redirectUri, tokens);
    return {};
  },
});

export const disconnectProvider = defineAdminAction({
  path: "providers/disconnect",
  description: "Forget your tokens for a provider, and ask it to revoke them.",
  ...inConsole,
  effect: "external",
  input: { provider },
  output: { revoked: z.boolean() },
  detail: (args) => ({ provider: args.provider }),
  async prepare(args, { organization: { providerAccounts, providers }, connection, env }) {
    requireProviderAccess(connection);
    const host = hostOf(env, args.provider);
    const account = providerAccounts.find(connection.user.userId, host);
    if (!account || account.ended) return { account, revoked: true };
    // GitHub does not know a token that has expired, though its refresh token lives on.
    const revoking = providers.of(connection, host.provider).accessToken();
    return {
      account,
      revoked: await revoking.then((token) => revokeAccessToken(host, token)).catch(() => false),
    };
  },
  run(_, { organization }, { account, revoked }) {
    if (account) organization.providerAccounts.remove(account.id);
    return { revoked };
  },
});

export default [beginConnecting, connectProvider, disconnectProvider];
