import type { ListedRecord } from "../../../shared/access/audit-list.ts";
import { DAY } from "../../../shared/base/limits.ts";
import { formatCount, isoTime } from "../../../shared/base/text.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { exportAudit } from "../../admin/audit-export.ts";
import { listAudit } from "../../admin/organization.ts";
import { allTools } from "../../tools/index.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Badge, Button, Field, LinkButton, Time } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { page } from "../ui/layout.tsx";
import { consoleCaller, run } from "../ui/session.ts";
import { NextPage, Table } from "../ui/table.tsx";
import { actorOf, deedOf, detailsOf } from "./audit-words.ts";

const PATH = "/console/admin/audit";

type Query = Record<string, string>;

const filtersOf = (c: EdgeContext): Query =>
  queryOf(c, "userId", "projectId", "user", "project", "via", "tool", "since", "until");

/** Both dates are whole days. One that is no date goes on as it is, for the action to refuse. */
function argumentsOf({ since, until, ...names }: Query): Query {
  const end = Date.parse(`${until}T00:00:00Z`) + DAY;
  return {
    ...names,
    ...(since && { since: `${since}T00:00:00Z` }),
    ...(until && { until: Number.isNaN(end) ? until : isoTime(end) }),
  };
}

async function showAudit(c: EdgeContext) {
  const query = filtersOf(c);
  const { records, nextCursor } = await run(c, listAudit, { ...argumentsOf(query), ...queryOf(c, "cursor") });
  const exportUrl = (format: string) =>
    `${PATH}/export?${new URLSearchParams({ ...query, format }).toString()}`;
  return page(
    c,
    { title: "Audit log", section: PATH },
    <>
      <div class="toolbar">
        <p class="muted">
          Changes, sign-ins, reads of content and refusals, newest first. It holds no paths or content.
        </p>
        <div class="actions">
          <LinkButton href={exportUrl("csv")}>Export CSV</LinkButton>
          <LinkButton href={exportUrl("jsonl")}>Export JSON lines</LinkButton>
        </div>
      </div>
      <Filters query={query} />
      <Table
        caption="Audit records"
        headings={["What happened", "Project", "When"]}
        empty="No record matches these filters."
      >
        {records.map((record) => (
          <Row record={record} />
        ))}
      </Table>
      <NextPage c={c} cursor={nextCursor} />
    </>,
  );
}

export const auditPage = consoleHandler()
  .get(PATH, showAudit)
  .get(`${PATH}/export`, (c) =>
    exportAudit(consoleCaller(c), { ...argumentsOf(filtersOf(c)), ...queryOf(c, "format") }),
  );

function Filters({ query }: { query: Query }) {
  const part = { placeholder: "Part of a name", maxlength: 100 };
  return (
    <form method="get" action={PATH} class="row card" role="search">
      {["userId", "projectId"].map(
        (name) => query[name] && <input type="hidden" name={name} value={query[name]} />,
      )}
      <Field label="Account" name="user" value={query.user} {...part} />
      <Field label="Project" name="project" value={query.project} {...part} />
      <Field label="App or token" name="via" value={query.via} {...part} />
      <Field label="Action" name="tool" value={query.tool} list="tools" {...part} />
      <datalist id="tools">
        {allTools.map(({ name }) => (
          <option value={name} />
        ))}
      </datalist>
      <Field label="Since (UTC)" name="since" type="date" value={query.since} />
      <Field label="Until (UTC)" name="until" type="date" value={query.until} />
      <Button>Filter</Button>
      {Object.keys(query).length > 0 && <LinkButton href={PATH}>Clear</LinkButton>}
    </form>
  );
}

function Row({ record }: { record: ListedRecord }) {
  const { time, tool, count, projectId, projectName, subjectId, outcome, requestId, connectionId } = record;
  const ids = Object.entries({ Request: requestId, Connection: connectionId, Subject: subjectId }).filter(
    ([, id]) => id,
  );
  return (
    <tr>
      <td class="prose">
        <strong>{actorOf(record)}</strong> {deedOf(record)}{" "}
        {outcome !== "ok" && <Badge tone="danger">{outcome}</Badge>}{" "}
        {count > 1 && <Badge>{formatCount(count)} times</Badge>}
        <p>{detailsOf(record).join(" ")}</p>
        <details>
          <summary class="hint">
            <code>{tool}</code>
          </summary>
          {ids.map(([name, id]) => (
            <p class="hint">
              {name} <code>{id}</code>
            </p>
          ))}
        </details>
      </td>
      <td>
        {projectId && <a href={`${PATH}?projectId=${projectId}`}>{projectName ?? projectId.slice(0, 8)}</a>}
      </td>
      <td>
        <Time value={time} />
      </td>
    </tr>
  );
}
