// Changes to the saved login. They take turns, since a refresh token that is used twice ends its grant.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { MINUTE } from "../../shared/base/limits.ts";
import { CliError } from "../base/errors.ts";
import { takeLock } from "../base/lock.ts";
import { makePrivateFolder, stateFolder, writeJson } from "../base/storage.ts";
import { refresh } from "./oauth.ts";
import { isFresh, type Login, logInAgain, loginFile, readLogin } from "./saved-login.ts";

async function withLoginLock<T>(change: (current: Login | undefined) => T | Promise<T>): Promise<T> {
  makePrivateFolder(stateFolder());
  const lock = takeLock(join(stateFolder(), "login.lock"), MINUTE);
  if (!lock)
    throw new CliError("Another bondpad command is renewing the login. Try again when it has ended.");
  try {
    return await change(readLogin());
  } finally {
    lock.close();
  }
}

export function refreshLogin(saved: Login): Promise<Login> {
  const { url } = saved;
  return withLoginLock(async (current) => {
    if (current?.url !== url)
      throw new CliError(`You are no longer logged in to ${url}. ${logInAgain(saved)}`);
    // Another command may have refreshed it while this one waited.
    if (isFresh(current)) return current;
    const login = await refresh(current);
    writeJson(loginFile(), login);
    return login;
  });
}

/** Saves a login, or with none forgets the saved one. Returns the previous login. */
export function replaceLogin(login?: Login): Promise<Login | undefined> {
  return withLoginLock((previous) => {
    if (login) writeJson(loginFile(), login);
    else rmSync(loginFile(), { force: true });
    return previous;
  });
}
