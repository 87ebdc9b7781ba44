// What a tool may use if it is to run both in a Workspace and, under `bondpad mcp`, on a plain folder.
import type { Work } from "../../base/pacer.ts";
import type { InWorkspace } from "../../call/action.ts";
import type { WithDrafts } from "../../drafts/store/chosen-files.ts";
import type { Files } from "../../files/files.ts";
import type { Repository } from "../../git/objects/repository.ts";
import type { JobModules } from "../../jobs/feature.ts";
import type { WorkspaceModules } from "../../objects/workspace/modules.ts";
import type { Quota } from "../../storage/quota.ts";

export interface PortableWorkspace
  extends
    JobModules,
    Pick<WithDrafts, "drafts">,
    Pick<WorkspaceModules, "guard" | "runtimeRecord" | "settings" | "outlines" | "testRuns" | "draftChecks"> {
  files: Files;
  git: Repository & {
    byteLength(): number;
    /** Runs a change, and undoes it if it grows the workspace past its quota. */
    within<T>(quota: Quota, change: () => T): T;
    /** Like `within`, for an action's `*run`, whose own transaction undoes the change. */
    limiting<T>(quota: Quota, change: Work<T>): Work<T>;
  };
}

export type PortableContext = InWorkspace<PortableWorkspace>;
