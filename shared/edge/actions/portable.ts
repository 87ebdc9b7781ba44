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
    /** Refuses a change that grows the workspace past its quota. The transaction of an action's `*run` undoes it. */
    limiting<T>(quota: Quota, change: Work<T>): Work<T>;
  };
}

export type PortableContext = InWorkspace<PortableWorkspace>;
