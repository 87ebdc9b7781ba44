import type { z } from "zod";
import { formatCount } from "../../../shared/base/text.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { listAudit } from "../../admin/organization.ts";
import { consentChoices } from "../../admin/sessions.ts";
import { listUsers } from "../../admin/users.ts";
import { allTools } from "../../tools/index.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Badge, Button, Field, LinkButton, Select, Time } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { page } from "../ui/layout.tsx";
import { allPages, run } from "../ui/session.ts";
import { NextPage, Table } from "../ui/table.tsx";

const PATH = "/console/admin/audit";

type AuditRecord = z.output<typeof listAudit.output>["records"][number];

/** What to call an account or a project, by its ID. */
type Names = Map<string, string>;
type Known = { people: Names; projects: Names };

export const auditPage = consoleHandler().get(PATH, async (c) => {
  const query = queryOf(c, "userId", "projectId", "tool", "since", "cursor");
  const filter = { ...query, ...(query.since && { since: `${query.since}T00:00:00Z` }) };
  const [{ records, nextCursor }, people, choices] = await Promise.all([
    run(c, listAudit, filter),
    emails(c),
    run(c, consentChoices),
  ]);
  const projects = new Map(choices.projects.map(({ projectId, name }) => [projectId, name]));
  return page(
    c,
    { title: "Audit log", section: PATH },
    <>
      <p class="muted">
        Changes, reads of content, and refusals by policy, role or the NDA guard, newest first. It holds no
        paths or content.
      </p>
      <Filters query={query} people={people} projects={projects} />
      <Table
        caption="Audit records"
        headings={["Action", "Account and time", "Project", "IDs"]}
        empty="No record matches these filters."
      >
        {records.map((record) => (
          <Row record={record} people={people} projects={projects} />
        ))}
      </Table>
      <NextPage c={c} cursor={nextCursor} />
    </>,
  );
});

async function emails(c: EdgeContext): Promise<Names> {
  const accounts = (await allPages(c, listUsers)).flatMap((listed) => listed.accounts);
  return new Map(accounts.map(({ userId, email }) => [userId, email]));
}

/** The chosen ID is always an option, since a deleted project has records but no name. */
function options(any: string, names: Names, chosen: string | undefined) {
  const all = new Map([["", any], ...names]);
  if (chosen && !all.has(chosen)) all.set(chosen, chosen);
  return [...all].map(([value, label]) => ({ value, label }));
}

function Filters({ query, people, projects }: Known & { query: Record<string, string> }) {
  return (
    <form method="get" action={PATH} class="row card" role="search">
      <Select
        label="Account"
        name="userId"
        value={query.userId}
        options={options("Anyone", people, query.userId)}
      />
      <Select
        label="Project"
        name="projectId"
        value={query.projectId}
        options={options("Any project", projects, query.projectId)}
      />
      <Field
        label="Action"
        name="tool"
        value={query.tool}
        list="tools"
        placeholder="Any action"
        maxlength={100}
      />
      <datalist id="tools">
        {allTools.map(({ name }) => (
          <option value={name} />
        ))}
      </datalist>
      <Field label="Since (UTC)" name="since" type="date" value={query.since} />
      <Button>Filter</Button>
      {Object.keys(query).length > 0 && <LinkButton href={PATH}>Clear</LinkButton>}
    </form>
  );
}

function Row({ record, people, projects }: Known & { record: AuditRecord }) {
  const { time, email, userId, tool, count, projectId, subjectId, outcome, requestId, connectionId } = record;
  const subject = subjectId && people.get(subjectId);
  const ids = Object.entries({ Request: requestId, Connection: connectionId, Subject: subjectId }).filter(
    ([, id]) => id,
  );
  return (
    <tr>
      <td>
        <code>{tool}</code> <Badge tone={outcome === "ok" ? "success" : "danger"}>{outcome}</Badge>{" "}
        {count > 1 && <Badge>× {formatCount(count)}</Badge>}
        {subject && <p class="hint">for {subject}</p>}
      </td>
      <td>
        {email ?? userId}
        <p class="hint">
          <Time value={time} />
        </p>
      </td>
      <td>
        {projectId && (
          <a href={`${PATH}?projectId=${projectId}`}>{projects.get(projectId) ?? projectId.slice(0, 8)}</a>
        )}
      </td>

      <td>
        <details>
          <summary class="nowrap muted">Show</summary>
          {ids.map(([name, id]) => (
            <p class="hint">
              {name} <code class="nowrap">{id}</code>
            </p>
          ))}
        </details>
      </td>
    </tr>
  );
}
