import type { Child } from "hono/jsx";
import { severity } from "../../../shared/diagnostics/diagnostics.ts";
import { searchDiagnostics } from "../../tools/diagnostics.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Badge, Button, Empty, Field, Notice, Select } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { Refusal, refused } from "../ui/forms.tsx";
import { fileUrl, projectOf, projectPage, projectUrl, runIn } from "../ui/project.tsx";
import { NextPage, Records, TimeCell } from "../ui/table.tsx";

export const SEVERITY_TONES = { error: "danger", warning: "warning", info: "info" } as const;

export const diagnosticPages = consoleHandler().get("/diagnostics", async (c) => {
  const project = await projectOf(c);
  const filters = queryOf(c, "query", "severity", "source", "code", "path", "cursor");
  const found = await runIn(c, project, searchDiagnostics, filters).catch(refused);
  const show = (content: Child, status?: Refusal["status"]) =>
    projectPage(
      c,
      project,
      { tab: "Diagnostics", status },
      <>
        <form class="row" role="search" action={projectUrl(project, "diagnostics")}>
          <Field label="Text" name="query" type="search" value={filters.query} />
          <Select
            label="Severity"
            name="severity"
            value={filters.severity}
            options={[{ value: "", label: "Any" }, ...severity.options]}
          />
          <Field label="Source" name="source" value={filters.source} />
          <Field label="Code" name="code" value={filters.code} />
          <Field label="File or folder" name="path" value={filters.path} />
          <Button>Filter</Button>
        </form>
        {content}
      </>,
    );
  if (found instanceof Refusal)
    return show(<Notice tone="danger">{found.failure.message}</Notice>, found.status);
  const none =
    Object.keys(filters).length > 0
      ? "No diagnostic matches these filters."
      : "No errors, warnings or notes in the last 30 days.";
  if (found.records.length === 0) return show(<Empty>{none}</Empty>);
  return show(
    <>
      <Records caption="Diagnostics" headings={["Severity", "Message", "Source", "Time"]}>
        {found.records.map(({ severity, message, path, line, source, code, time }) => (
          <tr>
            <td>
              <Badge tone={SEVERITY_TONES[severity]}>{severity}</Badge>
            </td>
            <td class="prose">
              <p class="message">{message}</p>
              {path && (
                <a href={fileUrl(project, path, line)}>
                  <code>{line ? `${path}:${line}` : path}</code>
                </a>
              )}
            </td>
            <td>
              <p>{source}</p>
              <code class="muted">{code}</code>
            </td>
            <TimeCell value={time} />
          </tr>
        ))}
      </Records>
      <NextPage c={c} cursor={found.nextCursor} />
    </>,
  );
});
