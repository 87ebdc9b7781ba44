import { CallError } from "../base/errors.ts";
import { chosenFiles, showRanIn, type WithDrafts } from "../drafts/store/chosen-files.ts";
import type { Sources } from "../sources/design-files.ts";
import { hashOfSettings, type TestRun } from "./runs.ts";

/** Whether the files or settings that a run tested have changed since. A commit's and a closed draft's cannot. */
export function isOutdated(workspace: WithDrafts & Pick<Sources, "settings">, run: TestRun): boolean {
  if (run.commit !== undefined && !run.draft) return false;
  try {
    const { files, draft } = chosenFiles(workspace, showRanIn(run.draft) ?? {});
    if (draft?.id !== run.draft?.id) return false;
    const settingsHash = hashOfSettings(workspace.settings.rtl());
    return (
      files.manifestVersion() !== run.manifestVersion || (run.settingsHash ?? settingsHash) !== settingsHash
    );
  } catch (error) {
    if (error instanceof CallError && error.failure.code === "NOT_FOUND") return false;
    throw error;
  }
}
