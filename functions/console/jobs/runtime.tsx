import { formatCount } from "../../../shared/base/text.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { getRuntime, resumeRuntime, startRuntime, stopRuntime } from "../../tools/runtime.ts";
import { getWorkspaceStatus } from "../../tools/terminals.ts";
import { Badge, Button, Card, Time } from "../ui/components.tsx";
import { defineForm } from "../ui/define-form.tsx";
import { fileUrl, type Project, runIn } from "../ui/project.tsx";
import { Records } from "../ui/table.tsx";

const NAMED = 10;

const STATES = {
  none: { label: "Not started", tone: "neutral", changes: ["Start"] },
  starting: { label: "Starting", tone: "info", changes: ["Stop"] },
  running: { label: "Running", tone: "success", changes: ["Stop"] },
  stopping: { label: "Stopping", tone: "info", changes: [] },
  stopped: { label: "Stopped", tone: "neutral", changes: ["Resume", "Start"] },
  failed: { label: "Failed", tone: "danger", changes: ["Start"] },
} as const;

export const runtimeForms = {
  Start: defineForm({
    name: "runtime.start",
    action: startRuntime,
    current(_, { workspace, env, call }) {
      const { state, operationId } = workspace.runtimeRecord.status(env);
      // Its own start has changed the state by the time that it is recorded.
      return operationId === call.operationId ? (call.form?.shown ?? {}) : { Runtime: STATES[state].label };
    },
    asks: ({ fields: { ignoredCount } }) =>
      ignoredCount === "0"
        ? undefined
        : {
            title: "Start in a fresh folder?",
            consequences:
              "The ignored files of the stopped runtime, such as build output, are discarded. Resume keeps them.",
            button: "Start afresh",
          },
  }),
  Stop: defineForm({ name: "runtime.stop", action: stopRuntime, undoable: true }),
  Resume: defineForm({ name: "runtime.resume", action: resumeRuntime }),
};

export async function runtimeCard(c: EdgeContext, project: Project, mayChange: boolean) {
  const { runtime, unsaved, unsavedCount } = await runIn(c, project, getWorkspaceStatus);
  const { ignored = [], ignoredCount = 0 } =
    runtime.state === "stopped" ? await runIn(c, project, getRuntime) : {};
  const { label, tone, changes } = STATES[runtime.state];
  const placements = {
    Start: { about: { ignoredCount: String(ignoredCount) }, shown: { Runtime: label } },
    Stop: {},
    Resume: { about: { operationId: runtime.operationId ?? "" } },
  };
  return (
    <Card
      title="Runtime"
      description="The sandboxed folder in which assistants run commands. Stopping it also holds back new jobs."
    >
      <div class="actions">
        <Badge tone={tone}>{label}</Badge>
        {runtime.reason && <span>{runtime.reason}</span>}
        {runtime.idleStopAt && (
          <span class="muted">
            If idle, it stops at <Time value={runtime.idleStopAt} />
          </span>
        )}
        {(mayChange ? changes : []).map((change) => {
          const { Form } = runtimeForms[change];
          return (
            <Form c={c} project={project} {...placements[change]}>
              <Button variant="plain">{change}</Button>
            </Form>
          );
        })}
      </div>
      {unsaved.length > 0 && (
        <Records caption="Files that are not in step" headings={["File", "Why"]}>
          {unsaved.map(({ path, message, keptAs }) => (
            <tr>
              <td class="prose">
                <code>{path}</code>
              </td>
              <td class="prose">
                {message} {keptAs && <a href={fileUrl(project, keptAs)}>Open the shell's version</a>}
              </td>
            </tr>
          ))}
        </Records>
      )}
      {unsavedCount > unsaved.length && (
        <p>{formatCount(unsavedCount - unsaved.length)} more are not listed.</p>
      )}
      {ignoredCount > 0 && (
        <p class="prose">
          Start discards what is ignored, and Resume keeps it:{" "}
          <code>{ignored.slice(0, NAMED).join(", ")}</code>
          {ignoredCount > NAMED && ` and ${formatCount(ignoredCount - NAMED)} more`}.
        </p>
      )}
    </Card>
  );
}
