import { type Connections, hasExpired, type NewConnection } from "../../access/connections.ts";
import { CallError } from "../../base/errors.ts";
import type { Env } from "../../call/env.ts";
import { backgroundCaller, type Caller } from "../../call/invoke.ts";
import { newWebhookSecret } from "../../call/tokens.ts";
import type { Database } from "../../storage/database.ts";
import { Tables } from "../../storage/module.ts";
import { decrypt, encrypt } from "../../storage/secrets.ts";
import { noSuchHook, preset, type Preset, type Signature } from "./settings.ts";
import { SEALED_HOOK_SECRET } from "./tables.ts";

const MAX_HOOKS_A_PROJECT = 20;

type HookRow = {
  id: string;
  organizationId: string;
  projectId: string;
  projectName: string;
  ownerEmail: string;
  name: string;
  signature: Signature;
  preset: string;
  createdAt: number;
};
export type InboundHook = Omit<HookRow, "preset"> & { preset: Preset };

/** What the edge needs to check a delivery, so that an unsigned body never reaches the Organization. */
export type HookSecret = { signature: Signature; secret: string };

const HOOKS = `
  SELECT h.id, (SELECT id FROM organization) AS organizationId, project_id AS projectId, p.name AS projectName,
         email AS ownerEmail, h.name, signature, preset, h.created_at AS createdAt
  FROM inbound_hooks h JOIN projects p ON p.id = project_id JOIN accounts a ON a.id = user_id`;

const toHook = (row: HookRow): InboundHook => ({ ...row, preset: preset.parse(JSON.parse(row.preset)) });

const placeOf = SEALED_HOOK_SECRET.place;

export const decryptHookSecret = (env: Env, id: string, sealedSecret: HookSecret): string =>
  decrypt(env, placeOf(id), sealedSecret.secret);

/** Stored in place of a token's hash. No token hashes to it, so nothing from outside can act as a hook. */
const keyOf = (id: string) => `hook ${id}`;

export const hookCaller = (env: Env, organizationId: string, id: string, origin: string): Caller =>
  backgroundCaller(env, organizationId, keyOf(id), origin);

export class InboundHooks extends Tables {
  readonly #connections: Connections;
  readonly #env: Env;

  constructor(database: Database, connections: Connections, env: Env) {
    super(database);
    this.#connections = connections;
    this.#env = env;
  }

  /** Creates a hook. Its secret is returned only here. */
  create(owner: Omit<NewConnection, "kind"> & { projectId: string }, signature: Signature, chosen: Preset) {
    if (this.list(owner.projectId).length >= MAX_HOOKS_A_PROJECT) {
      const message = `A project can have ${MAX_HOOKS_A_PROJECT} inbound hooks. Delete one first.`;
      throw new CallError("COMPLEXITY_LIMIT_EXCEEDED", message);
    }
    const { id } = this.#connections.create({ ...owner, kind: "hook" });
    this.database.run("UPDATE connections SET token_hash = ? WHERE id = ?", keyOf(id), id);
    const secret = newWebhookSecret();
    this.database.insert(
      "inbound_hooks",
      id,
      owner.projectId,
      owner.userId,
      owner.name,
      signature,
      encrypt(this.#env, placeOf(id), secret),
      JSON.stringify(chosen),
      Date.now(),
    );
    return { hook: this.get(id), secret };
  }

  get(id: string): InboundHook {
    const row = this.database.find<HookRow>(`${HOOKS} WHERE h.id = ?`, id);
    if (!row) throw noSuchHook();
    return toHook(row);
  }

  sealedSecret(id: string): HookSecret {
    const sealedSecret = this.database.find<HookSecret>(
      "SELECT signature, secret FROM inbound_hooks WHERE id = ?",
      id,
    );
    if (!sealedSecret) throw noSuchHook();
    return sealedSecret;
  }

  /** Lists one project's hooks or the whole organization's, oldest first, after a creation time and ID. */
  list(projectId: string | null, [time, id]: [number, string] = [0, ""]): InboundHook[] {
    const query = `${HOOKS} WHERE project_id = coalesce(?, project_id) AND (h.created_at, h.id) > (?, ?)
                   ORDER BY h.created_at, h.id LIMIT 51`;
    return this.database.all<HookRow>(query, projectId, time, id).map(toHook);
  }

  hasEnded(id: string): boolean {
    const connection = this.#connections.withId(id);
    return !connection || connection.stale || hasExpired(connection);
  }

  delete(id: string): void {
    this.database.run("DELETE FROM inbound_hooks WHERE id = ?", id);
  }
}
