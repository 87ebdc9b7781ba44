// The saved login. Every command loads this, so the OAuth code is loaded only when a refresh is due.
import { join } from "node:path";
import * as z from "zod/mini";
import { MINUTE } from "../../shared/base/limits.ts";
import { readJson, stateFolder } from "../base/storage.ts";

const Login = z.object({
  url: z.string(),
  /** The address that limits it to a profile, groups or a project. */
  limitedTo: z.optional(z.string()),
  clientId: z.string(),
  accessToken: z.string(),
  refreshToken: z.string(),
  expiresAt: z.number(),
});

export type Login = z.infer<typeof Login>;

export const loginFile = (): string => join(stateFolder(), "login.json");

export const readLogin = (): Login | undefined => readJson(loginFile(), Login);

export const isFresh = ({ expiresAt }: Login): boolean => expiresAt - Date.now() > 5 * MINUTE;

/** It repeats the login's limits. They are quoted where a shell would read their `?` and `&`. */
export function logInAgain({ url, limitedTo = url }: Pick<Login, "url" | "limitedTo">): string {
  return `Log in again with \`bondpad login ${limitedTo.includes("?") ? `"${limitedTo}"` : limitedTo}\`.`;
}

/** Gives a working access token for each request, however long the command runs. */
export function accessTokens(saved: Login): () => Promise<string> {
  let login = saved;
  let refreshing: Promise<Login> | undefined;
  return async () => {
    if (!isFresh(login)) {
      refreshing ??= import("./login-store.ts")
        .then(({ refreshLogin }) => refreshLogin(saved))
        .finally(() => (refreshing = undefined));
      login = await refreshing;
    }
    return login.accessToken;
  };
}
