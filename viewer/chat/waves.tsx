// The view of `waves.compare`, which opens the viewer, and of `jobs.run`, which offers it.
import { render } from "hono/jsx/dom";
import type { z } from "zod";
import { ResultBadge } from "../../functions/console/views/badge.tsx";
import type { statusFields } from "../../shared/jobs/status.ts";
import { countSkipped } from "../../shared/jobs/protocol/count-skipped.ts";
import { button, html } from "../dom.ts";
import { mount } from "../mount.ts";
import { changes, startView } from "./frame.ts";
import { Refusal } from "./session.ts";

type Job = z.output<z.ZodObject<typeof statusFields>> & { artifacts: { name: string }[] };

const textOf = (value: unknown) => (typeof value === "string" && value) || undefined;

function unlessLive(error: unknown): undefined {
  if (!(error instanceof Refusal) || error.code !== "JOB_NOT_READY") throw error;
}

function Heading({ job }: { job: Job }) {
  const { operation, top, draft, ref, commit, outcome = "unclear", skipped = [], summary } = job;
  const files = draft ? `${ref ? "the base of " : ""}draft ${draft}` : commit?.slice(0, 8);
  return (
    <div class="heading">
      <h1>
        {top} <ResultBadge outcome={outcome} skipped={countSkipped(skipped)} />{" "}
        <span class="hint">
          {operation}
          {files && `, ${files}`}
        </span>
      </h1>
      <p class="muted">{summary}</p>
      <p class="hint">It ran on the files as they were on {new Date(job.createdAt).toLocaleString()}.</p>
    </div>
  );
}

startView({
  subject: "the job",
  open(session, { args, result }) {
    const isComparison = "differences" in result;
    const jobId = textOf(isComparison ? args.jobId : result.jobId) ?? "";
    const view = isComparison
      ? { jobId, against: textOf(args.against), artifact: textOf(args.artifact) }
      : { jobId };
    const [heading, viewer, isNew] = [html("div"), html("div", { id: "waves" }), changes()];
    let isShown = false;

    function showViewer() {
      isShown = true;
      void mount(viewer, {
        view,
        callTool: (name, given) => session.call(name, given),
        onChange: () => {},
        isCompact: true,
      });
    }

    function draw(job: Job | undefined) {
      render(
        job ? (
          <Heading job={job} />
        ) : (
          <h1>
            The job <ResultBadge outcome="pending" />
          </h1>
        ),
        heading,
      );
      if (isShown) return;
      const hasWaveform = job?.artifacts.some(({ name }) => name.endsWith(".vcd"));
      session.element.replaceChildren(heading, ...(hasWaveform || isComparison ? [viewer] : []));
      if (isComparison) showViewer();
      else viewer.replaceChildren(button({}, showViewer, "Show the waveform"));
    }

    return async () => {
      const job = await session.call<Job>("jobs.result", { jobId }).catch(unlessLive);
      if (isNew(job ?? null)) draw(job);
      return job ? "settled" : "live";
    };
  },
});
