import { CallError, invalidArgument } from "../base/errors.ts";
import { Tables } from "../storage/module.ts";
import type { Account } from "./accounts.ts";
import type { ProjectRole } from "./projects.ts";

type Person = Pick<Account, "userId" | "email" | "name">;
type MemberRow = Person & { role: ProjectRole; runtime: number };
export type Member = Person & { role: ProjectRole; runtime: boolean };

const MEMBERS = `
  SELECT user_id AS userId, email, name, m.role, runtime
  FROM members m JOIN accounts a ON a.id = user_id WHERE project_id = ?`;

const toMember = (row: MemberRow): Member => ({ ...row, runtime: row.runtime === 1 });

/** Who has which role in each project. */
export class Members extends Tables {
  list(projectId: string, afterEmail: string, count: number): Member[] {
    const query = `${MEMBERS} AND email > ? ORDER BY email LIMIT ?`;
    return this.database.all<MemberRow>(query, projectId, afterEmail, count).map(toMember);
  }

  /** The active accounts that are not in a project. */
  candidates(projectId: string, afterEmail: string): Person[] {
    return this.database.all<Person>(
      `SELECT id AS userId, email, name FROM accounts
       WHERE state = 'active' AND email > ? AND id NOT IN (SELECT user_id FROM members WHERE project_id = ?)
       ORDER BY email`,
      afterEmail,
      projectId,
    );
  }

  /** Owners always have runtime authority and viewers never. An editor keeps theirs unless `runtime` is given. */
  set(
    projectId: string,
    { userId, email, name }: Person,
    role: ProjectRole,
    runtime: boolean | undefined,
  ): Member {
    if (role === "viewer" && runtime) {
      const message = "A viewer cannot have runtime authority. Make them an editor, or leave runtime out.";
      throw invalidArgument("runtime", message);
    }
    const current = this.find(projectId, userId);
    if (current?.role === "owner" && role !== "owner") this.#requireAnotherOwner(projectId, userId);
    const kept = current?.role === "editor" && current.runtime;
    const authority = role === "owner" || (role === "editor" && (runtime ?? kept));
    this.database.replace("members", projectId, userId, role, Number(authority));
    return { userId, email, name, role, runtime: authority };
  }

  hasRuntime(projectId: string, userId: string): boolean {
    return this.find(projectId, userId)?.runtime === true;
  }

  remove(projectId: string, userId: string): void {
    const current = this.find(projectId, userId);
    if (!current)
      throw new CallError("NOT_FOUND", "That user is not in this project. members.list shows who is.");
    if (current.role === "owner") this.#requireAnotherOwner(projectId, userId);
    this.database.run("DELETE FROM members WHERE project_id = ? AND user_id = ?", projectId, userId);
  }

  /** The names of the projects that have no active owner but this user. */
  ownedOnlyBy(userId: string): string[] {
    const query = `
      SELECT p.name FROM projects p JOIN members m ON m.project_id = p.id JOIN accounts a ON a.id = m.user_id
      WHERE p.state = 'active' AND m.role = 'owner' AND a.state = 'active'
      GROUP BY p.id HAVING count(*) = 1 AND min(m.user_id) = ? ORDER BY p.slug`;
    return this.database.all<{ name: string }>(query, userId).map(({ name }) => name);
  }

  find(projectId: string, userId: string): Member | undefined {
    const row = this.database.find<MemberRow>(`${MEMBERS} AND user_id = ?`, projectId, userId);
    return row && toMember(row);
  }

  #requireAnotherOwner(projectId: string, userId: string): void {
    const query = `${MEMBERS} AND user_id != ? AND m.role = 'owner' AND state = 'active' LIMIT 1`;
    if (this.database.has(query, projectId, userId)) return;
    throw new CallError(
      "LAST_OWNER",
      "This is the project's last active owner. Make someone else an owner first.",
    );
  }
}
