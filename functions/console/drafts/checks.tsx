import { draftUrl } from "../../../shared/base/console-urls.ts";
import { jobKind, KIND_NAMES } from "../../../shared/jobs/kinds/index.ts";
import { jobUrl } from "../jobs/parts.tsx";
import { viewerUrl } from "../jobs/waveform.tsx";
import { Button, LinkButton } from "../ui/components.tsx";
import { CheckList, tallyOfChecks } from "../views/checks.tsx";
import { identityOf, recordForm } from "./forms.tsx";
import { mayAct, type Review, type ReviewProps, reviewUrl } from "./parts.tsx";

type Check = Review["checks"][number];

function canRecord({ operation = "", custom }: Check): boolean {
  const sources = KIND_NAMES.includes(operation) ? jobKind(operation).sources : "all";
  return !custom && sources !== "all" && sources.simulates;
}

function Actions({ c, project, review, check, mayStart }: ReviewProps & { check: Check; mayStart: boolean }) {
  const { target, jobId, beforeJobId, outcome, before, waveform, beforeWaveform } = check;
  if (jobId === null || check.operation === undefined) return null;
  const record = (label: string, about: Record<string, string>) => (
    <recordForm.Form
      c={c}
      project={project}
      about={{ draft: review.draft.name, target, ...about }}
      shown={identityOf(review.draft)}
    >
      <Button variant="plain" aria-label={`${label}: ${target}`}>
        {label}
      </Button>
    </recordForm.Form>
  );
  const link = (label: string, href: string) => (
    <a href={href} aria-label={`${label}: ${target}`}>
      {label}
    </a>
  );
  const records = mayStart && canRecord(check) && outcome !== "pending";
  return (
    <>
      {link("Job", jobUrl(project, jobId))}
      {outcome !== "pending" && outcome !== "not_run" && link("Log", `${jobUrl(project, jobId)}/log`)}
      {beforeJobId &&
        before !== "pending" &&
        before !== "not_run" &&
        link("Log before", `${jobUrl(project, beforeJobId)}/log`)}
      {waveform && link("Waveform", viewerUrl(project, jobId))}
      {waveform &&
        beforeWaveform &&
        link("Waveform with the base's over it", `${viewerUrl(project, jobId)}?against=${beforeJobId}`)}
      {records && !waveform && record("Run with a waveform", {})}
      {records &&
        waveform &&
        !beforeWaveform &&
        before !== "pending" &&
        before !== "not_run" &&
        record("Run the base with one, to compare", { ref: "base" })}
    </>
  );
}

export const isUnderWay = ({ checks }: Review): boolean =>
  checks.some(({ outcome, before }) => outcome === "pending" || before === "pending");

export function ChecksPanel({ mayRun, ...props }: ReviewProps & { mayRun: boolean }) {
  const { project, review } = props;
  const { checks, draft } = review;
  const isOpen = draft.state === "open" || draft.state === "submitted";
  const mayStart = mayRun && mayAct(props) && !project.ndaProtected;
  const actions = (check: Check) => mayRun && <Actions {...props} check={check} mayStart={mayStart} />;
  return (
    <section class="panel" id="checks">
      <header>
        <div class="actions">
          <h2>Checks</h2>
          {tallyOfChecks(checks)}
          {isUnderWay(review) && (
            <a href={reviewUrl(props, { follow: crypto.randomUUID().slice(0, 8) }, "checks")}>Follow them</a>
          )}
        </div>
        {mayStart && <LinkButton href={`${draftUrl(project, draft)}/checks`}>Run the checks</LinkButton>}
      </header>
      {checks.length === 0 && <p>Nothing has tested this draft.</p>}
      {checks.length > 0 && !isOpen && (
        <p>As they stood when the draft was closed. Targets that never ran are not listed.</p>
      )}
      <CheckList checks={checks} actions={actions} isNotable={({ waveform }) => Boolean(waveform)} />
    </section>
  );
}
