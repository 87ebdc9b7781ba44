// The sources behind a job's waveform, also for a job of a release that did not keep them.
import { CallError } from "../base/errors.ts";
import type { Work } from "../base/pacer.ts";
import { chosenSources } from "../drafts/store/chosen-files.ts";
import type { Job, JobSources } from "./jobs.ts";
import type { JobWorkspace } from "./plan-job.ts";
import { selectAllFiles } from "./selection/all-files.ts";
import { selectSources } from "./selection/select.ts";

const CHOSEN_AGAIN =
  "An older job's sources were chosen again from the same files, without any paths, defines or parameters of its request. Run it again to be sure.";

/**
 * Undefined if they are gone. `note` is for the caller's result: the files are then the job's own, but what
 * its request added to the project's settings is not known.
 */
export function* sourcesOfJob(
  workspace: JobWorkspace,
  job: Job,
): Work<(JobSources & { note?: string }) | undefined> {
  const kept = workspace.jobs.sourcesOf(job);
  if (kept) return kept;
  if (job.commitId === null && job.manifestVersion !== workspace.files.manifestVersion()) return undefined;
  try {
    const sources = yield* chosenSources(workspace, { ref: job.commitId ?? undefined });
    const { design, files, spare } = yield* job.operation === "command"
      ? selectAllFiles(sources, job.top, { line: "", cwd: "", artifacts: [] })
      : selectSources(sources, { operation: job.operation, top: job.top });
    const byPath = new Map([...files, ...spare].map((file) => [file.path, file]));
    const bytes = ({ path }: { path: string }) => {
      const file = byPath.get(path);
      if (!file) throw new RangeError("The job has no such file.");
      return sources.files.bytes(file);
    };
    return { design, files: byPath, bytes, note: CHOSEN_AGAIN };
  } catch (error) {
    // Its commit is gone, or its top cannot be found without its request.
    if (error instanceof CallError) return undefined;
    throw error;
  }
}
