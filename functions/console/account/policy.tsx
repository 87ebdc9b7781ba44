import { KiB, MiB } from "../../../shared/base/limits.ts";
import type { Effect } from "../../../shared/call/action.ts";
import type { Tool } from "../../../shared/call/tool.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { getPolicy } from "../../admin/policy.ts";
import { allTools } from "../../tools/index.ts";
import { Badge, Button, Card, Field, TextArea, type Tone } from "../ui/components.tsx";
import { pageWithForms } from "../ui/form-page.tsx";
import { Checkbox } from "../ui/forms.tsx";
import { page } from "../ui/layout.tsx";
import { SuccessNotice } from "../ui/outcome.tsx";
import { run } from "../ui/session.ts";
import { WaysRound } from "../ui/ways-round.tsx";
import { newToolsCard, newToolsForm } from "./new-tools.tsx";
import { POLICY_PAGE, policyFacts, policyForm } from "./policy-forms.ts";

const TOOL_NAMES = allTools.map(({ name }) => name);

const EFFECTS: Record<Effect, { label: string; tone: Tone }> = {
  read: { label: "Reads", tone: "neutral" },
  additive: { label: "Adds", tone: "success" },
  destructive: { label: "Changes", tone: "warning" },
  external: { label: "Acts outside", tone: "danger" },
  "external-read": { label: "Reads outside", tone: "neutral" },
};

type Decision = "allowed" | "denied" | "undecided";

async function showPolicy(c: EdgeContext) {
  const policy = await run(c, getPolicy);
  const { allowedTools, newTools, callsPerMinute, workspaceBytes, ...jobs } = policy;
  const decisionOn = ({ name }: Tool): Decision =>
    allowedTools.includes(name) ? "allowed" : newTools.includes(name) ? "undecided" : "denied";
  const byGroup = Map.groupBy(allTools, (tool) => tool.group);
  return page(
    c,
    { title: "Tool policy", section: POLICY_PAGE },
    <>
      <p class="muted">
        A tool that is off here is off for every assistant and token, from the next call. No other tool does
        its work, except those named beside it. The console itself is not affected. Models, AI limits and
        entitlements are under <a href="/console/admin/ai">AI policy</a>.
      </p>
      <SuccessNotice c={c} />
      {await newToolsCard(c)}
      <policyForm.Form c={c} shown={policyFacts(policy)}>
        <Card title="Limits">
          <div class="columns">
            <Limit
              label="Calls a minute"
              name="callsPerMinute"
              value={callsPerMinute}
              step="1"
              hint="For each connection. 0 is no limit."
            />
            <Limit
              label="Workspace size in MiB"
              name="workspaceMiB"
              value={workspaceBytes / MiB}
              step="any"
              hint="For each project, up to the operator's limit."
            />
          </div>
        </Card>
        <Card
          title="Jobs"
          description={`This is version ${jobs.jobPolicyVersion}. After a change, jobs not yet submitted need a new estimate.`}
        >
          <TextArea
            label="Job policy"
            name="jobPolicyText"
            rows={4}
            maxlength={2000}
            required
            hint="Shown with every estimate. Submitting a job accepts it."
          >
            {jobs.jobPolicyText}
          </TextArea>
          <div class="columns">
            <Limit
              label="Source bundle in KiB"
              name="jobBundleKiB"
              value={jobs.jobBundleBytes / KiB}
              step="any"
              min="24"
              max="16384"
              hint="For each job, from 24 to 16,384 (16 MiB)."
            />
            <Limit
              label="Time limit in seconds"
              name="jobTimeoutSeconds"
              value={jobs.jobTimeoutSeconds}
              step="1"
              min="1"
              max="3600"
              hint="For each job, up to 3,600."
            />
          </div>
        </Card>
        <Card
          title="Tools"
          description={`${allowedTools.length} of ${allTools.length} are allowed.${newTools.length > 0 ? " Saving without a new tool keeps it off." : ""}`}
        >
          {[...byGroup].map(([group, tools]) => (
            <>
              <hr />
              <fieldset>
                <legend>{group.charAt(0).toUpperCase() + group.slice(1)}</legend>
                <div class="choices">
                  {tools.map((tool) => (
                    <Choice tool={tool} decision={decisionOn(tool)} />
                  ))}
                </div>
              </fieldset>
            </>
          ))}
        </Card>
        <Button>Save policy</Button>
      </policyForm.Form>
    </>,
  );
}

const Limit = (props: Parameters<typeof Field>[0]) => <Field type="number" min="0" required {...props} />;

function Choice({ tool, decision }: { tool: Tool; decision: Decision }) {
  const { label, tone } = EFFECTS[tool.effect];
  const words = (
    <>
      <strong>{tool.title}</strong>
      <Badge tone={tone}>{label}</Badge> {decision === "undecided" && <Badge tone="info">New</Badge>}
      <code>{tool.name}</code>
    </>
  );
  return (
    <>
      <Checkbox label={words} name="tool" value={tool.name} checked={decision === "allowed"} />
      <WaysRound tool={tool.name} among={TOOL_NAMES} />
    </>
  );
}

export const policyPage = pageWithForms(POLICY_PAGE, showPolicy, [policyForm, newToolsForm]);
