import { z } from "zod";
import { CallError } from "../errors.ts";
import type { Database } from "../storage/database.ts";

export const organizationRole = z.enum(["owner", "admin", "member"]);
export type OrganizationRole = z.output<typeof organizationRole>;

export const email = z
  .string()
  .trim()
  .toLowerCase()
  .max(254, { abort: true })
  .regex(/^[^\s@\p{C}]+@[^\s@\p{C}]+$/u, "must be an email address");

export type Account = {
  userId: string;
  email: string;
  name: string;
  role: OrganizationRole;
  state: "active" | "deactivated";
};

export const isAdmin = ({ role }: Pick<Account, "role">): boolean => role !== "member";

const ACCOUNTS = "SELECT id AS userId, email, name, role, state FROM accounts";

export class Accounts {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  create({ email: address, name, role }: Pick<Account, "email" | "name" | "role">): string {
    const existing = this.withEmail(address);
    if (existing) {
      const message = `${address} already has an account. Use that one, or give another address.`;
      throw new CallError("EMAIL_TAKEN", message, { userId: existing.userId });
    }
    const userId = crypto.randomUUID();
    this.#database.run(
      "INSERT INTO accounts VALUES (?, ?, ?, ?, 'active', 1, ?)",
      userId,
      address,
      name,
      role,
      Date.now(),
    );
    return userId;
  }

  active(userId: string): Account {
    const account = this.#database.find<Account>(`${ACCOUNTS} WHERE id = ? AND state = 'active'`, userId);
    if (account) return account;
    throw new CallError(
      "NOT_FOUND",
      "This organization has no active account with that userId. Check the ID.",
    );
  }

  withEmail(address: string): Account | undefined {
    return this.#database.find<Account>(`${ACCOUNTS} WHERE email = ?`, address);
  }

  /** Oldest first. */
  owners(): Account[] {
    return this.#database.all<Account>(
      `${ACCOUNTS} WHERE role = 'owner' AND state = 'active' ORDER BY created_at`,
    );
  }

  list(afterEmail: string, count: number): Account[] {
    return this.#database.all<Account>(
      `${ACCOUNTS} WHERE email > ? ORDER BY email LIMIT ?`,
      afterEmail,
      count,
    );
  }

  /** Raises the session epoch, which every connection made before now then trails. */
  signOutEverywhere(userId: string): void {
    this.#database.run("UPDATE accounts SET epoch = epoch + 1 WHERE id = ?", userId);
  }
}

/** People act on their own account, administrators on others, and only an owner on an owner's. */
export function requireAuthorityOver(
  actor: Account,
  target: Pick<Account, "role"> & { userId?: string },
): void {
  if (actor.userId === target.userId || actor.role === "owner") return;
  if (actor.role === "admin" && target.role !== "owner") return;
  const needed = target.role === "owner" ? "owner" : "admin";
  throw new CallError(
    "ROLE_REQUIRED",
    `This needs the organization role ${needed}. Ask someone who has it.`,
    { role: needed },
  );
}
