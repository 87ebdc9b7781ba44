import { CallError } from "../base/errors.ts";
import type { Env } from "../call/env.ts";
import { claimName } from "../call/organizations.ts";
import type { Database } from "../storage/database.ts";
import { Tables } from "../storage/module.ts";
import { decrypt, encrypt } from "../storage/secrets.ts";
import type { Identity, Provider } from "./openid.ts";
import { SEALED_CLIENT_SECRET } from "./tables.ts";

export type SingleSignOnSettings = {
  /** What people type on the sign-in page to reach this organization. */
  name: string;
  issuer: string;
  clientId: string;
  trustEmails: boolean;
};

export const signInNameKey = (name: string): string => `sign-in-name:${name}`;

const SECRET_PLACE = SEALED_CLIENT_SECRET.place();

/** The organization's OpenID Connect provider, and which account each of its people is. */
export class SingleSignOn extends Tables {
  readonly #env: Env;

  constructor(database: Database, env: Env) {
    super(database);
    this.#env = env;
  }

  settings(): SingleSignOnSettings | undefined {
    const stored = this.database.find<{ name: string; issuer: string; clientId: string; trust: number }>(
      "SELECT name, issuer, client_id AS clientId, trust_emails AS trust FROM single_sign_on",
    );
    if (!stored) return undefined;
    const { trust, ...settings } = stored;
    return { ...settings, trustEmails: trust === 1 };
  }

  provider(): Provider {
    const settings = this.settings();
    if (!settings) throw noSingleSignOn();
    const { secret } = this.database.one<{ secret: string }>(
      "SELECT client_secret AS secret FROM single_sign_on",
    );
    return { ...settings, clientSecret: decrypt(this.#env, SECRET_PLACE, secret) };
  }

  /** A name stays with its first organization, so that nobody else can later receive its people. */
  async claim(organizationId: string, name: string): Promise<void> {
    if (await claimName(this.#env, signInNameKey(name), organizationId)) return;
    throw new CallError("SLUG_TAKEN", `Another organization signs in as ${name}. Choose another name.`);
  }

  set({ name, issuer, clientId, clientSecret, trustEmails }: SingleSignOnSettings & Provider): void {
    // A provider may know one person by another subject for each client.
    const before = this.settings();
    if (before?.issuer !== issuer || before.clientId !== clientId) this.remove();
    this.database.run("DELETE FROM single_sign_on");
    const secret = encrypt(this.#env, SECRET_PLACE, clientSecret);
    this.database.insert("single_sign_on", name, issuer, clientId, secret, Number(trustEmails));
  }

  remove(): void {
    this.database.run("DELETE FROM single_sign_on; UPDATE accounts SET provider_subject = NULL");
  }

  knows(subject: string): boolean {
    return this.database.has(
      "SELECT 1 FROM accounts WHERE provider_subject = ? AND state = 'active'",
      subject,
    );
  }

  /** The first sign-in finds the account by its verified address. From then on only that subject opens it. */
  accountOf({ subject, verifiedEmail }: Identity): string {
    const account =
      this.database.find<{ id: string }>(
        "SELECT id FROM accounts WHERE provider_subject = ? AND state = 'active'",
        subject,
      ) ??
      this.database.find<{ id: string }>(
        `UPDATE accounts SET provider_subject = ?1
         WHERE email = ?2 AND provider_subject IS NULL AND state = 'active'
           AND NOT EXISTS (SELECT 1 FROM accounts WHERE provider_subject = ?1) RETURNING id`,
        subject,
        verifiedEmail?.toLowerCase() ?? null,
      );
    if (account) return account.id;
    const cause = verifiedEmail
      ? `No active account here belongs to ${verifiedEmail}.`
      : "Your identity provider did not confirm your email address. If it never does, an owner can choose to trust its addresses.";
    throw new CallError("UNAUTHENTICATED", `${cause} Ask an administrator for an account or a sign-in link.`);
  }
}

export const noSingleSignOn = (): CallError =>
  new CallError(
    "NOT_FOUND",
    "No organization signs in under that name. Check it, or ask an administrator for a sign-in link.",
  );
