// On a job's page: the way to its waveforms, or to a run that records one.
import type { z } from "zod";
import { projectUrl } from "../../../shared/base/console-urls.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import * as jobs from "../../tools/jobs.ts";
import { Button, Card } from "../ui/components.tsx";
import { defineForm } from "../ui/define-form.tsx";
import { type Project, runIn } from "../ui/project.tsx";
import { findTarget, isWaveform } from "./other-runs.ts";

export const viewerUrl = (project: Project, jobId: string, artifact?: string) =>
  projectUrl(
    project,
    `jobs/${jobId}/waves${artifact ? `?${new URLSearchParams({ artifact }).toString()}` : ""}`,
  );

/** Only a simulation can be made to record. A command's waveforms are its own affair. */
const canRecord = ({ operation, outcome }: { operation: string; outcome?: string }) =>
  operation === "simulate" && (outcome === "failed" || outcome === "unclear");

export const recordForm = defineForm({
  name: "jobs.record",
  action: jobs.run,
  args: ({ fields: { target, ref, draft } }) => ({
    target,
    ref: ref || undefined,
    draft: draft || undefined,
    dump: true,
    waitSeconds: 0,
  }),
  done: ({ jobId }, sent) => projectUrl(sent, `jobs/${jobId}`),
});

interface RerunProps {
  c: EdgeContext;
  project: Project;
  target: string;
  commit: string | undefined;
  draft: string | undefined;
  base: string | undefined;
}

function RerunForm({ c, project, target, commit, draft, base }: RerunProps) {
  const files = draft ? `the draft${base ? "'s base" : ""} as it is now` : "the files as they are saved now";
  return (
    <recordForm.Form
      c={c}
      project={project}
      about={{ target, ref: commit ?? base ?? "", draft: draft ?? "" }}
      class="actions"
    >
      <Button>Run again with a waveform</Button>
      <span class="hint">
        It runs {commit ? "the same commit" : files}, and costs what a simulation costs.
      </span>
    </recordForm.Form>
  );
}

export async function waveformCard(
  c: EdgeContext,
  project: Project,
  result: z.output<typeof jobs.result.output>,
) {
  const { jobId, commit } = result;
  const names = result.artifacts.filter(isWaveform).map(({ name }) => name);
  if (names.length > 0) {
    return (
      <div class="actions">
        {names.map((name) => (
          <a class="button primary" href={viewerUrl(project, jobId, names.length > 1 ? name : undefined)}>
            {names.length > 1 ? `View ${name}` : "View the waveform"}
          </a>
        ))}
      </div>
    );
  }
  if (!canRecord(result) || project.ndaProtected) return null;
  const { target } = await runIn(c, project, findTarget, { jobId });
  if (target === null) return null;
  return (
    <Card title="Waveform" description="A test run records none, so that it is quick.">
      <RerunForm
        c={c}
        project={project}
        target={target}
        commit={commit}
        draft={result.draft}
        base={result.ref}
      />
    </Card>
  );
}
