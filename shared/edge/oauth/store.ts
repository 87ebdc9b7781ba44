import { deleteRecord, getRecord, putRecord, recordKeys } from "../../access/procedures.ts";
import { SECOND } from "../../base/limits.ts";
import { directoryOf, type Env, organizationOf } from "../../call/env.ts";
import type { RecordStore } from "../../call/messages.ts";
import { readKey } from "../../call/oauth-keys.ts";
import { organizationExists } from "../../call/organizations.ts";
import { ask } from "../../call/procedure.ts";

/** A code's exchange lost the race to another exchange of the same code, or a consent was sent again too late. */
export class CodeAlreadyUsed extends Error {}

/**
 * The part of Workers KV that the OAuth library uses, for one request. KV itself is eventually consistent,
 * so a revoked token would live on. Here grants and tokens lie in their Organization, which checks each call.
 */
export class OAuthStore {
  readonly #env: Env;
  /** While a code is exchanged: each grant as it was read, which must still be so when it is written. */
  readonly #read: Map<string, string | null> | undefined;

  constructor(env: Env, { exchangesCode = false } = {}) {
    this.#env = env;
    this.#read = exchangesCode ? new Map() : undefined;
  }

  async get(key: string, form?: string | { type?: string }): Promise<unknown> {
    // A key that is read may be made from a caller's text. One that is written is the library's own.
    const holder = readKey(key);
    const mayExist =
      key.length <= 1024 && (!holder || (await organizationExists(this.#env, holder.organizationId)));
    const value = mayExist ? await this.#homeOf(key).getRecord(key) : null;
    if (holder?.isGrant) this.#read?.set(key, value);
    const isJson = (typeof form === "string" ? form : form?.type) === "json";
    return value !== null && isJson ? JSON.parse(value) : value;
  }

  async put(
    key: string,
    value: string,
    { expiration, expirationTtl }: { expiration?: number; expirationTtl?: number } = {},
  ) {
    const end = expirationTtl === undefined ? expiration : Date.now() / SECOND + expirationTtl;
    const record = { key, value, expiresAt: end === undefined ? null : Math.round(end * SECOND) };
    if (!(await this.#homeOf(key).putRecord(record, this.#read?.get(key)))) throw new CodeAlreadyUsed();
  }

  delete(key: string): Promise<void> {
    return this.#homeOf(key).deleteRecord(key);
  }

  async list({ prefix }: { prefix: string }) {
    const names = await this.#homeOf(prefix).recordKeys(prefix);
    return { keys: names.map((name) => ({ name })), list_complete: true };
  }

  #homeOf(key: string): RecordStore {
    const holder = readKey(key);
    if (!holder) return directoryOf(this.#env);
    const organization = organizationOf(this.#env, holder.organizationId);
    return {
      getRecord: (name) => ask(organization, getRecord, name),
      putRecord: (record, expected) => ask(organization, putRecord, { record, expected }),
      deleteRecord: (name) => ask(organization, deleteRecord, name),
      recordKeys: (prefix) => ask(organization, recordKeys, prefix),
    };
  }
}
