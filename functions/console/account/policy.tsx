import { KiB, MiB } from "../../../shared/base/limits.ts";
import type { Effect } from "../../../shared/call/action.ts";
import type { Tool } from "../../../shared/call/tool.ts";
import { getPolicy, updatePolicy } from "../../admin/policy.ts";
import { allTools } from "../../tools/index.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Badge, Button, Card, Field, Form, TextArea, type Tone } from "../ui/components.tsx";
import { page } from "../ui/layout.tsx";
import { redirectWith, SuccessNotice } from "../ui/outcome.tsx";
import { readForm, run } from "../ui/session.ts";
import { WaysRound } from "../ui/ways-round.tsx";
import { newToolsCard } from "./new-tools.tsx";

const PATH = "/console/admin/policy";

const TOOL_NAMES = allTools.map(({ name }) => name);

const EFFECTS: Record<Effect, { label: string; tone: Tone }> = {
  read: { label: "Reads", tone: "neutral" },
  additive: { label: "Adds", tone: "success" },
  destructive: { label: "Changes", tone: "warning" },
  external: { label: "Acts outside", tone: "danger" },
  "external-read": { label: "Reads outside", tone: "neutral" },
};

type Decision = "allowed" | "denied" | "undecided";

export const policyPage = consoleHandler();

policyPage.get(PATH, async (c) => {
  const { allowedTools, newTools, callsPerMinute, workspaceBytes, ...jobs } = await run(c, getPolicy);
  const decisionOn = ({ name }: Tool): Decision =>
    allowedTools.includes(name) ? "allowed" : newTools.includes(name) ? "undecided" : "denied";
  const byGroup = Map.groupBy(allTools, (tool) => tool.group);
  return page(
    c,
    { title: "Tool policy", section: PATH },
    <>
      <p class="muted">
        A tool that is off here is off for every assistant and token, from the next call. No other tool does
        its work, except those named beside it. The console itself is not affected. Models, AI limits and
        entitlements are under <a href="/console/admin/ai">AI policy</a>.
      </p>
      <SuccessNotice c={c} />
      {await newToolsCard(c)}
      <Form c={c} action={PATH}>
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
          <input type="hidden" name="shown.jobPolicyText" value={jobs.jobPolicyText} />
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
      </Form>
    </>,
  );
});

function Limit(props: Parameters<typeof Field>[0] & { value: number }) {
  return (
    <>
      <Field type="number" min="0" required {...props} />
      <input type="hidden" name={`shown.${props.name}`} value={props.value} />
    </>
  );
}

function Choice({ tool, decision }: { tool: Tool; decision: Decision }) {
  const { label, tone } = EFFECTS[tool.effect];
  return (
    <>
      <label>
        <input type="checkbox" name="tool" value={tool.name} checked={decision === "allowed"} />
        <strong>{tool.title}</strong>
        <Badge tone={tone}>{label}</Badge> {decision === "undecided" && <Badge tone="info">New</Badge>}
        <code>{tool.name}</code>
      </label>
      <WaysRound tool={tool.name} among={TOOL_NAMES} />
      <input type="hidden" name={`shown.${decision}`} value={tool.name} />
    </>
  );
}

/**
 * Only what differs from the form as it was shown is saved. So a page left open decides nothing about a tool
 * that came since, and undoes no other administrator's change.
 */
policyPage.post(PATH, async (c) => {
  const form = await readForm(c);
  const ticked = new Set(form.getAll("tool"));
  const shownAs = (...decisions: Decision[]) =>
    decisions.flatMap((decision) => form.getAll(`shown.${decision}`));
  const changed = (name: string) => (form.get(name) === form.get(`shown.${name}`) ? null : form.get(name));
  const [callsPerMinute, workspaceMiB] = [changed("callsPerMinute"), changed("workspaceMiB")];
  const [jobBundleKiB, jobTimeoutSeconds] = [changed("jobBundleKiB"), changed("jobTimeoutSeconds")];
  // A browser sends every line break as CR LF.
  const jobPolicyText = changed("jobPolicyText")?.replaceAll("\r\n", "\n");
  await run(c, updatePolicy, {
    allow: shownAs("denied", "undecided").filter((name) => ticked.has(name)),
    deny: shownAs("allowed", "undecided").filter((name) => !ticked.has(name)),
    ...(callsPerMinute && { callsPerMinute }),
    ...(workspaceMiB && { workspaceBytes: String(Math.round(Number(workspaceMiB) * MiB)) }),
    ...(jobPolicyText && { jobPolicyText }),
    ...(jobBundleKiB && { jobBundleBytes: String(Math.round(Number(jobBundleKiB) * KiB)) }),
    ...(jobTimeoutSeconds && { jobTimeoutSeconds }),
  });
  return redirectWith(c, PATH, "saved");
});
