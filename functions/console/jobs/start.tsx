// Starting a job: choose what to run, review its estimate, submit it.
import type { z } from "zod";
import { byteSize } from "../../../shared/base/limits.ts";
import { counted, formatCount } from "../../../shared/base/text.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { OPTION_NAMES } from "../../../shared/jobs/kinds/options.ts";
import * as jobs from "../../tools/jobs.ts";
import { Button, Card, Fact, Field, Notice, Select, Time } from "../ui/components.tsx";
import { defineForm } from "../ui/define-form.tsx";
import { queryOf } from "../ui/fields.ts";
import { pageWithForms } from "../ui/form-page.tsx";
import { type Fields, Refusal, refused } from "../ui/forms.tsx";
import { type PageProps, type Project, projectOf, projectPage, projectUrl, runIn } from "../ui/project.tsx";
import { chosenOptions, optionFields } from "./option-fields.tsx";
import { Findings, KIND_OPTIONS, SkippedCard, titleOf } from "./parts.tsx";

const DUMP_FIELDS = ["scopes", "from", "to"];

/** The form keeps these fields when another operation is chosen, which has no use for them. */
function dumpOf({ operation, scopes, from, to }: Fields) {
  if (operation !== "simulate" || (scopes ?? from ?? to) === undefined) return undefined;
  return { scopes: scopes?.split(/[\s,]+/).filter(Boolean), from, to };
}

export function StartForm({ project, request = {} }: { project: Project; request?: Fields }) {
  if (project.ndaProtected) {
    return (
      <Notice tone="warning">
        No job can start while this project is NDA protected, since runners cannot get its sources.
      </Notice>
    );
  }
  return (
    <Card title="Start a job" description="An estimate is free. You see the cost before anything runs.">
      <form class="row" action={projectUrl(project, "jobs/new")}>
        <Select label="Operation" name="operation" options={KIND_OPTIONS} value={request.operation} />
        <Field label="Top module" name="top" value={request.top} placeholder="Automatic" />
        {optionFields(request)}
        {request.operation === "simulate" && (
          <>
            <Field
              label="Record scopes"
              name="scopes"
              value={request.scopes}
              placeholder="As the testbench does"
            />
            <Field label="Record from" name="from" value={request.from} placeholder="The start" size={10} />
            <Field label="Record to" name="to" value={request.to} placeholder="The end" size={10} />
          </>
        )}
        <Button variant={request.operation ? "plain" : "primary"}>Estimate</Button>
      </form>
    </Card>
  );
}

interface EstimateProps extends PageProps {
  estimate: z.output<typeof jobs.estimate.output>;
}

const submit = defineForm({
  name: "jobs.submit",
  action: jobs.submit,
  done: ({ jobId }, sent) => projectUrl(sent, `jobs/${jobId}`),
  // A conflict over the job's ID is a second press with another offer chosen. The first press made the job.
  doneDespite: ({ code, details }, sent) =>
    code === "OPERATION_CONFLICT" && !details?.changed
      ? projectUrl(sent, `jobs/${sent.fields.jobId}`)
      : undefined,
});

function Offers({ c, project, estimate }: EstimateProps) {
  const { estimateId, manifestVersion, offers, policy } = estimate;
  // The page carries the job's ID, so every press of its button names the same job.
  const jobId = crypto.randomUUID();
  const about = {
    jobId,
    estimateId,
    policyId: policy.id,
    policyVersion: String(policy.version),
    ...(manifestVersion && { manifestVersion }),
  };
  return (
    <submit.Form c={c} project={project} about={about}>
      <fieldset>
        <legend>Engine and cost</legend>
        {offers.map(({ offerId, engine, credits }, index) => (
          <label>
            <input type="radio" name="offerId" value={offerId} checked={index === 0} />
            <strong>{engine}</strong> {counted(credits, "credit")}
          </label>
        ))}
      </fieldset>
      <div>
        <h3>Job policy, version {policy.version}</h3>
        <p class="message prose">{policy.text}</p>
      </div>
      <div class="actions">
        <Button>Submit</Button>
        <span class="hint">Submitting accepts the policy and reserves the credits.</span>
      </div>
    </submit.Form>
  );
}

function Estimate({ c, project, estimate }: EstimateProps) {
  const { sources, creditsLeft, expiresAt, reason, notes } = estimate;
  return (
    <>
      <SkippedCard title="The job would skip" skipped={estimate.skipped} />
      <Card title={`Estimate: ${titleOf(estimate)}`}>
        <dl>
          <Fact label="Sources">
            {counted(sources.files, "file")}, {byteSize(sources.bytes)}
          </Fact>
          <Fact label="Credits left">{creditsLeft === null ? "No limit" : formatCount(creditsLeft)}</Fact>
          <Fact label="Holds until">
            <Time value={expiresAt} />
          </Fact>
        </dl>
        <hr />
        {reason ? (
          <Notice tone="warning">
            {reason} See <a href="/console/runners">Runners</a> for those that are registered.
          </Notice>
        ) : (
          <Offers c={c} project={project} estimate={estimate} />
        )}
      </Card>
      {notes.length > 0 && <Findings project={project} caption="Notes on the sources" findings={notes} />}
    </>
  );
}

/** A refused submission is shown above a fresh estimate, since the old one may be what was wrong. */
async function showEstimate(c: EdgeContext) {
  const project = await projectOf(c);
  const request = queryOf(c, "operation", "top", ...DUMP_FIELDS, ...OPTION_NAMES);
  const asked = { ...queryOf(c, "operation", "top"), ...chosenOptions(request), dump: dumpOf(request) };
  const found = project.ndaProtected ? null : await runIn(c, project, jobs.estimate, asked).catch(refused);
  const problem = found instanceof Refusal ? found : undefined;
  return projectPage(
    c,
    project,
    { tab: "Jobs", title: "Start a job", status: problem?.status },
    <>
      <StartForm project={project} request={request} />
      {problem && <Notice tone="danger">{problem.failure.message}</Notice>}
      {found && !(found instanceof Refusal) && <Estimate c={c} project={project} estimate={found} />}
    </>,
  );
}

export const startPages = pageWithForms("/jobs/new", showEstimate, [submit]);
