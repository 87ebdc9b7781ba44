import { CallError } from "../../../shared/base/errors.ts";
import { formatCount } from "../../../shared/base/text.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { getRuntime, resumeRuntime, startRuntime, stopRuntime } from "../../tools/runtime.ts";
import { getWorkspaceStatus } from "../../tools/terminals.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Badge, Button, Card, Form, Time } from "../ui/components.tsx";
import { fileUrl, type Project, projectOf, projectUrl, runIn } from "../ui/project.tsx";
import { readForm } from "../ui/session.ts";
import { Records } from "../ui/table.tsx";

const NAMED = 10;
const CHANGES = { Start: startRuntime, Stop: stopRuntime, Resume: resumeRuntime };

const STATES = {
  none: { label: "Not started", tone: "neutral", changes: ["Start"] },
  starting: { label: "Starting", tone: "info", changes: ["Stop"] },
  running: { label: "Running", tone: "success", changes: ["Stop"] },
  stopping: { label: "Stopping", tone: "info", changes: [] },
  stopped: { label: "Stopped", tone: "neutral", changes: ["Resume", "Start"] },
  failed: { label: "Failed", tone: "danger", changes: ["Start"] },
} as const;

export async function runtimeCard(c: EdgeContext, project: Project, mayChange: boolean) {
  const { runtime, unsaved, unsavedCount } = await runIn(c, project, getWorkspaceStatus);
  const { ignored = [], ignoredCount = 0 } =
    runtime.state === "stopped" ? await runIn(c, project, getRuntime) : {};
  const { label, tone, changes } = STATES[runtime.state];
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
        {(mayChange ? changes : []).map((change) => (
          <Form c={c} action={projectUrl(project, "runtime")}>
            <input
              type="hidden"
              name="operationId"
              value={(change === "Resume" && runtime.operationId) || crypto.randomUUID()}
            />
            <Button variant="plain" name="change" value={change}>
              {change}
            </Button>
          </Form>
        ))}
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

export const runtimeRoute = consoleHandler().post("/runtime", async (c) => {
  const form = await readForm(c);
  const project = await projectOf(c);
  const [, tool] = Object.entries(CHANGES).find(([name]) => name === form.get("change")) ?? [];
  if (!tool) throw new CallError("INVALID_ARGUMENT", "This form names no change. Open the page again.");
  await runIn(c, project, tool, { operationId: form.get("operationId") });
  return c.redirect(projectUrl(project, "jobs"), 303);
});
