import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { slugFrom } from "../base/slug.ts";
import type { LockRecord } from "../call/guard.ts";
import type { Database } from "../storage/database.ts";
import { TablesWithTimers } from "../storage/module.ts";
import type { Scheduler } from "../storage/timers.ts";
import { type Account, isAdmin } from "./accounts.ts";

export const projectRole = z.enum(["viewer", "editor", "owner"]);
export type ProjectRole = z.output<typeof projectRole>;

/** A project as one person sees it. `role` is null for an administrator who is no member. */
export const projectFields = {
  projectId: z.string(),
  slug: z.string(),
  name: z.string(),
  description: z.string().nullable(),
  role: projectRole.nullable(),
  state: z.enum(["active", "deleting"]),
  /** Present only while it is on. */
  reviewRequired: z.boolean().optional(),
  /** Present only while it is on. */
  locked: z.boolean().optional(),
};
export type Project = z.output<z.ZodObject<typeof projectFields>>;

export const projectDetailFields = { ...projectFields, generation: z.int(), ndaProtected: z.boolean() };

export interface ProjectChange {
  name?: string;
  slug?: string;
  description?: string | null;
}

const PROJECTS = `
  SELECT id AS projectId, slug, name, description, role, state,
    id IN (SELECT project_id FROM required_review) AS needsReview,
    id IN (SELECT project_id FROM project_locks WHERE locked) AS isLocked
  FROM projects LEFT JOIN members ON project_id = id AND user_id = ?`;

type ProjectRow = Omit<Project, "reviewRequired" | "locked"> & { needsReview: number; isLocked: number };

const toProject = ({ needsReview, isLocked, ...row }: ProjectRow): Project => ({
  ...row,
  ...(needsReview === 1 && { reviewRequired: true }),
  ...(isLocked === 1 && { locked: true }),
});

export class Projects extends TablesWithTimers<"deleteProject"> {
  /** Any project, with the role that a user has in it. */
  readonly asSeenBy: (userId: string, projectId: string) => Project | undefined;

  constructor(database: Database, timers: Scheduler<"deleteProject">) {
    super(database, timers);
    this.asSeenBy = database.remember((userId: string, projectId: string) => {
      const row = database.find<ProjectRow>(`${PROJECTS} WHERE id = ?`, userId, projectId);
      return row && toProject(row);
    });
  }

  find(user: Account, projectId: string): Project | undefined {
    const project = this.asSeenBy(user.userId, projectId);
    return project?.role || isAdmin(user) ? project : undefined;
  }

  idOfSlug(slug: string): string | undefined {
    return this.database.find<{ id: string }>("SELECT id FROM projects WHERE slug = ?", slug)?.id;
  }

  list(user: Account, afterSlug = ""): Project[] {
    const query = `${PROJECTS} WHERE (role IS NOT NULL OR ?) AND slug > ? ORDER BY slug`;
    return this.database.all<ProjectRow>(query, user.userId, Number(isAdmin(user)), afterSlug).map(toProject);
  }

  active() {
    const query = "SELECT id AS projectId, slug FROM projects WHERE state = 'active' ORDER BY slug";
    return this.database.all<{ projectId: string; slug: string }>(query);
  }

  count(): number {
    return this.database.number("SELECT count(*) AS count FROM projects WHERE state = 'active'");
  }

  /** The workspace needs no creating: it starts empty at its first call. */
  create(ownerId: string, { name, slug, description = null }: ProjectChange & { name: string }): Project {
    if (slug !== undefined) this.#requireFree(slug);
    const project = { projectId: crypto.randomUUID(), slug: slug ?? this.#freeSlug(name), name, description };
    this.database.run(
      "INSERT INTO projects VALUES (?, ?, ?, ?, 'active', 'cloud', ?)",
      project.projectId,
      project.slug,
      name,
      description,
      Date.now(),
    );
    this.database.run("INSERT INTO members VALUES (?, ?, 'owner', 1)", project.projectId, ownerId);
    return { ...project, role: "owner", state: "active" };
  }

  update(project: Project, change: ProjectChange): Project {
    const { name = project.name, slug = project.slug, description = project.description } = change;
    if (slug !== project.slug) this.#requireFree(slug);
    this.database.run(
      "UPDATE projects SET name = ?, slug = ?, description = ? WHERE id = ?",
      name,
      slug,
      description,
      project.projectId,
    );
    return { ...project, name, slug, description };
  }

  requireReview(projectId: string, required: boolean): void {
    if (required) this.database.run("INSERT OR IGNORE INTO required_review VALUES (?)", projectId);
    else this.database.run("DELETE FROM required_review WHERE project_id = ?", projectId);
  }

  anyRequiresReview(): boolean {
    return this.database.has("SELECT 1 FROM required_review LIMIT 1");
  }

  /** Copies a Workspace's lock, unless a later state of it has arrived first. */
  copyLock(projectId: string, { locked, generation, changes }: LockRecord): void {
    this.database.run(
      `INSERT INTO project_locks SELECT id, ?, ?, ? FROM projects WHERE id = ?
       ON CONFLICT DO UPDATE SET locked = excluded.locked, generation = excluded.generation, changes = excluded.changes
       WHERE (excluded.generation, excluded.changes) >= (generation, changes)`,
      Number(locked),
      generation,
      changes,
      projectId,
    );
  }

  /** Whether any project is locked, or with `memberId`, any in which that account has a role. */
  anyLocked(memberId?: string): boolean {
    return this.database.has(
      `SELECT 1 FROM project_locks WHERE locked
       AND (?1 IS NULL OR project_id IN (SELECT project_id FROM members WHERE user_id = ?1)) LIMIT 1`,
      memberId ?? null,
    );
  }

  beginDeleting(project: Project): Project {
    this.database.run("UPDATE projects SET state = 'deleting' WHERE id = ?", project.projectId);
    this.timers.schedule("deleteProject", Date.now(), project.projectId);
    return { ...project, state: "deleting" };
  }

  finishDeleting(projectId: string): void {
    this.database.run("DELETE FROM projects WHERE id = ?", projectId);
  }

  #isTaken(slug: string): boolean {
    return this.idOfSlug(slug) !== undefined;
  }

  #requireFree(slug: string): void {
    if (this.#isTaken(slug))
      throw new CallError("SLUG_TAKEN", `Another project has the slug ${slug}. Choose another.`);
  }

  #freeSlug(name: string): string {
    let slug = slugFrom(name);
    for (let copy = 2; this.#isTaken(slug); copy++) slug = slugFrom(name, `-${copy}`);
    return slug;
  }
}
