import type { Database } from "../storage/database.ts";
import { Tables } from "../storage/module.ts";

export type OrganizationRecord = {
  id: string;
  name: string;
  /** The limit for each connection. 0 means no limit. */
  callsPerMinute: number;
  workspaceBytes: number | null;
};

export interface PolicyChange {
  allow?: string[];
  deny?: string[];
  callsPerMinute?: number;
  workspaceBytes?: number;
}

/** The organization's own record: its name, its limits and the exact tools that it allows. */
export class Policy extends Tables {
  readonly record: () => OrganizationRecord;
  /** Whether each tool is allowed. One that came with a later release is absent until someone decides. */
  readonly decisions: () => ReadonlyMap<string, boolean>;

  constructor(database: Database) {
    super(database);
    this.record = database.remember(() =>
      database.one<OrganizationRecord>(
        "SELECT id, name, calls_per_minute AS callsPerMinute, workspace_bytes AS workspaceBytes FROM organization",
      ),
    );
    this.decisions = database.remember(() => {
      const rows = database.all<{ tool: string; allowed: number }>("SELECT tool, allowed FROM tool_policy");
      return new Map(rows.map(({ tool, allowed }) => [tool, allowed === 1]));
    });
  }

  create(id: string, name: string, tools: string[]): void {
    this.database.run("INSERT INTO organization VALUES (?, ?, 1200, NULL)", id, name);
    this.update({ allow: tools });
  }

  allows(tool: string): boolean {
    return this.decisions().get(tool) === true;
  }

  rename(name: string): void {
    this.database.run("UPDATE organization SET name = ?", name);
  }

  update({ allow = [], deny = [], callsPerMinute, workspaceBytes }: PolicyChange): void {
    for (const tool of allow) this.database.run("REPLACE INTO tool_policy VALUES (?, 1)", tool);
    for (const tool of deny) this.database.run("REPLACE INTO tool_policy VALUES (?, 0)", tool);
    this.database.run(
      "UPDATE organization SET calls_per_minute = coalesce(?, calls_per_minute), workspace_bytes = coalesce(?, workspace_bytes)",
      callsPerMinute ?? null,
      workspaceBytes ?? null,
    );
  }
}
