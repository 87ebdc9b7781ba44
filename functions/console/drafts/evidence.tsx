import type { Evidence } from "../../../shared/drafts/review/evidence.ts";
import { jobUrl } from "../jobs/parts.tsx";
import { Button } from "../ui/components.tsx";
import { EvidenceList } from "../views/evidence.tsx";
import { identityOf, measureForm } from "./forms.tsx";
import { mayAct, type ReviewProps } from "./parts.tsx";

const VERBS: Record<Evidence["topic"], string> = {
  equivalence: "Compare",
  coverage: "Measure",
  area: "Synthesize",
};

export function EvidencePanel({ mayRun, ...props }: ReviewProps & { mayRun: boolean }) {
  const { c, project, review } = props;
  const { draft, evidence } = review;
  if (evidence.length === 0) return null;
  const mayStart = mayAct(props) && !project.ndaProtected;
  const actions = ({ topic, jobId, run = [] }: Evidence) => (
    <>
      {jobId && <a href={jobUrl(project, jobId)}>Its job</a>}
      {mayStart &&
        run.map((job) => (
          <measureForm.Form
            c={c}
            project={project}
            about={{ draft: draft.name, job: JSON.stringify(job) }}
            shown={identityOf(draft)}
          >
            <Button variant="plain">
              {VERBS[topic]} {[job.target, job.top].find((name) => typeof name === "string") ?? "again"}
            </Button>
          </measureForm.Form>
        ))}
    </>
  );
  return (
    <section class="panel" id="evidence">
      <header>
        <h2>Equivalence, coverage and area</h2>
        {mayRun && mayStart && evidence.some(({ run }) => run?.length) && (
          <span class="muted">Each button starts a job at once, which costs credits.</span>
        )}
      </header>
      <EvidenceList evidence={evidence} actions={mayRun ? actions : undefined} />
    </section>
  );
}
