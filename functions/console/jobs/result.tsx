// What an ended job found and left.
import type { Child } from "hono/jsx";
import type { z } from "zod";
import { byteSize } from "../../../shared/base/limits.ts";
import { formatCount } from "../../../shared/base/text.ts";
import { describeReport } from "../../../shared/jobs/kinds/index.ts";
import type { Section } from "../../../shared/jobs/kinds/kind.ts";
import { LOG_NAMES } from "../../../shared/jobs/stored-log.ts";
import type * as jobs from "../../tools/jobs.ts";
import { Badge, Card, CodeBlock, Fact, LinkButton } from "../ui/components.tsx";
import type { Project } from "../ui/project.tsx";
import { Table } from "../ui/table.tsx";
import { Findings, jobUrl, SkippedCard } from "./parts.tsx";

type Result = z.output<typeof jobs.result.output>;

interface Props {
  project: Project;
  result: Result;
}

const Names = ({ names }: { names: string[] }) => <code class="prose">{names.join(", ")}</code>;

const ReportSection = ({ title, note, rows, names }: Section) => (
  <Card title={title} description={note}>
    {rows && (
      <dl>
        {rows.map(([label, value]) => (
          <Fact label={label}>{typeof value === "string" ? value : <Names names={value} />}</Fact>
        ))}
      </dl>
    )}
    {names && <Names names={names} />}
  </Card>
);

function Diagnostics({ project, result }: Props) {
  const { jobId, diagnostics, totalDiagnostics, nextOffset } = result;
  return (
    <>
      <div>
        <h2>Diagnostics ({formatCount(totalDiagnostics)})</h2>
        <p class="hint">Links open each file as it is now, so lines may have moved since the job ran.</p>
      </div>
      <Findings project={project} caption="Diagnostics" findings={diagnostics} />
      {nextOffset !== null && (
        <LinkButton rel="next" href={`${jobUrl(project, jobId)}?offset=${nextOffset}`}>
          More diagnostics
        </LinkButton>
      )}
    </>
  );
}

function Artifacts({ project, result: { jobId, artifacts } }: Props) {
  return (
    <div class="listing stack">
      <h2>Artifacts</h2>
      <Table caption="Artifacts" headings={["Download", "Size"]}>
        {artifacts.map(({ name, whole, ...start }) => (
          <tr>
            <td>
              <span>
                <a href={`${jobUrl(project, jobId)}/artifacts/${encodeURIComponent(name)}`}>{name}</a>{" "}
                {(whole ?? start).truncated && <Badge tone="warning">Cut short</Badge>}
              </span>
            </td>
            <td class="muted">{byteSize((whole ?? start).byteLength)}</td>
          </tr>
        ))}
      </Table>
    </div>
  );
}

export function ResultCards({ project, result, coverage }: Props & { coverage?: Child }) {
  const { jobId, logEnd, failureLines, diagnostics, artifacts } = result;
  return (
    <>
      <SkippedCard title="Skipped" skipped={result.skipped} />
      {describeReport(result).map(ReportSection)}
      {failureLines && failureLines.length > 0 && (
        <Card
          title="Around the first failure"
          description="Later lines are among them if they report a failure too."
        >
          <CodeBlock>{failureLines.map(({ text }) => text).join("\n")}</CodeBlock>
        </Card>
      )}
      {artifacts.some(({ name }) => LOG_NAMES.includes(name)) && (
        <LinkButton href={`${jobUrl(project, jobId)}/log`}>Read and search the log</LinkButton>
      )}
      {logEnd && (
        <Card title="End of the log">
          <CodeBlock>{logEnd}</CodeBlock>
        </Card>
      )}
      {coverage}
      {diagnostics.length > 0 && <Diagnostics project={project} result={result} />}
      {artifacts.length > 0 && <Artifacts project={project} result={result} />}
    </>
  );
}
