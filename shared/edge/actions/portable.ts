// What a tool may use if it is to run both in a Workspace and, under `bondpad mcp`, on a plain folder.
import type { Work } from "../../base/pacer.ts";
import type { Cursor } from "../../call/continuation.ts";
import type { Admission, Call, OrganizationApi } from "../../call/messages.ts";
import type { Files } from "../../files/files.ts";
import type { Repository } from "../../git/objects/repository.ts";
import type { WorkspaceModules } from "../../objects/workspace/modules.ts";
import type { Quota } from "../../storage/quota.ts";

type OnDatabase =
  | "guard"
  | "runtimeRecord"
  | "settings"
  | "estimates"
  | "jobs"
  | "leases"
  | "results"
  | "artifacts";

export interface PortableWorkspace extends Pick<WorkspaceModules, OnDatabase | "outlines"> {
  files: Files;
  git: Repository & {
    byteLength(): number;
    /** Runs a change, and undoes it if it grows the workspace past its quota. */
    within<T>(quota: Quota, change: () => T): T;
    /** The same for an action's `*run`, whose own transaction does the undoing. */
    limiting<T>(quota: Quota, change: Work<T>): Work<T>;
  };
}

/** Who sets the terms of jobs, and has them run. */
export type JobDesk = Pick<OrganizationApi, "jobTerms" | "reserveCredits" | "reportJob">;

export interface PortableContext {
  call: Call;
  principal: Admission;
  cursor: Cursor;
  env: { ORGANIZATION: { getByName(name: string): JobDesk } };
  workspace: PortableWorkspace;
  quota: Quota;
}
