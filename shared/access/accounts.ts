import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { Tables } from "../storage/module.ts";

export const organizationRole = z.enum(["owner", "admin", "member"]);
export type OrganizationRole = z.output<typeof organizationRole>;

export const email = z
  .string()
  .trim()
  .toLowerCase()
  .max(254, { abort: true })
  .regex(/^[^\s@\p{C}]+@[^\s@\p{C}]+$/u, "must be an email address");

export const account = z.object({
  userId: z.string(),
  email: z.string(),
  name: z.string(),
  role: organizationRole,
  state: z.enum(["active", "deactivated"]),
});
export type Account = z.output<typeof account>;

export const isAdmin = ({ role }: Pick<Account, "role">): boolean => role !== "member";

const ACCOUNTS = "SELECT id AS userId, email, name, role, state FROM accounts";

export class Accounts extends Tables {
  create({ email: address, name, role }: Pick<Account, "email" | "name" | "role">): string {
    const existing = this.withEmail(address);
    if (existing) {
      const message = `${address} already has an account. Use that one, or give another address.`;
      throw new CallError("EMAIL_TAKEN", message, { userId: existing.userId });
    }
    const userId = crypto.randomUUID();
    this.database.run(
      "INSERT INTO accounts (id, email, name, role, state, epoch, created_at) VALUES (?, ?, ?, ?, 'active', 1, ?)",
      userId,
      address,
      name,
      role,
      Date.now(),
    );
    return userId;
  }

  get(userId: string): Account {
    const found = this.database.find<Account>(`${ACCOUNTS} WHERE id = ?`, userId);
    if (found) return found;
    throw new CallError("NOT_FOUND", "This organization has no account with that userId. Check the ID.");
  }

  active(userId: string): Account {
    const found = this.get(userId);
    if (found.state === "active") return found;
    throw new CallError("NOT_FOUND", "That account is deactivated. An administrator can activate it.");
  }

  update(next: Account): Account {
    this.database.run(
      "UPDATE accounts SET name = ?, role = ?, state = ? WHERE id = ?",
      next.name,
      next.role,
      next.state,
      next.userId,
    );
    if (this.owners().length > 0) return next;
    throw new CallError(
      "LAST_OWNER",
      "This is the organization's last active owner. Make someone else an owner first.",
    );
  }

  withEmail(address: string): Account | undefined {
    return this.database.find<Account>(`${ACCOUNTS} WHERE email = ?`, address);
  }

  /** The active owners, oldest first. */
  owners(): Account[] {
    return this.database.all<Account>(
      `${ACCOUNTS} WHERE role = 'owner' AND state = 'active' ORDER BY created_at`,
    );
  }

  list(afterEmail: string, count: number): Account[] {
    return this.database.all<Account>(
      `${ACCOUNTS} WHERE email > ? ORDER BY email LIMIT ?`,
      afterEmail,
      count,
    );
  }

  /** Raises the account's epoch, which makes every earlier connection stale. */
  signOutEverywhere(userId: string): void {
    this.database.run("UPDATE accounts SET epoch = epoch + 1 WHERE id = ?", userId);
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
