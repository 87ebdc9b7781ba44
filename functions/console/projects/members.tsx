import type { Member } from "../../../shared/access/members.ts";
import { projectRole } from "../../../shared/access/projects.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { getIdentity } from "../../tools/browse.ts";
import { listCandidates, listMembers, removeMember, setMember } from "../../tools/members.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Badge, Button, Form, Notice, Options, Select } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import {
  Checkbox,
  type Fields,
  FormCard,
  handleForm,
  type Refusal,
  SearchBox,
  typedIn,
} from "../ui/forms.tsx";
import {
  mayManage,
  type PageProps,
  type Project,
  projectOf,
  projectPage,
  projectUrl,
  runIn,
} from "../ui/project.tsx";
import { run } from "../ui/session.ts";
import { NextPage, Records } from "../ui/table.tsx";

const RUNTIME = "May run jobs";
const DONE = new Map([
  ["set", "The member's role is saved."],
  ["remove", "The member was removed."],
]);

function Controls({ c, project, member }: PageProps & { member: Member }) {
  const { userId, name, role, runtime } = member;
  return (
    <>
      <td>
        <Form c={c} action={projectUrl(project, "members/change")} class="actions">
          <input type="hidden" name="userId" value={userId} />
          <select name="role" aria-label={`Role of ${name}`}>
            <Options options={projectRole.options} value={role} />
          </select>
          {role === "editor" && <Checkbox label={RUNTIME} name="runtime" checked={runtime} />}
          <Button variant="plain" aria-label={`Save the role of ${name}`}>
            Save
          </Button>
        </Form>
      </td>
      <td>
        <Form c={c} action={projectUrl(project, "members/remove")}>
          <input type="hidden" name="userId" value={userId} />
          <Button variant="danger" aria-label={`Remove ${name}`}>
            Remove
          </Button>
        </Form>
      </td>
    </>
  );
}

async function addCard(c: EdgeContext, project: Project, refusal?: Refusal) {
  const filters = queryOf(c, "query");
  const { candidates, nextCursor } = await runIn(c, project, listCandidates, { ...filters, limit: 50 });
  const people = candidates.map(({ userId, name, email }) => ({
    value: userId,
    label: `${name} (${email})`,
  }));
  const typed = typedIn("add", refusal);
  const description =
    "A viewer reads the source, an editor also changes it, and an owner also manages the project. Owners may always run jobs, and viewers never.";
  return (
    <FormCard name="add" title="Add a member" description={description} refusal={refusal}>
      {(nextCursor || filters.query) && (
        <div class="toolbar">
          <SearchBox
            action={projectUrl(project, "members#add")}
            label="Find a person"
            value={filters.query}
          />
        </div>
      )}
      {people.length === 0 ? (
        <p class="muted">
          {filters.query
            ? "Nobody outside the project matches that search."
            : "Everyone in the organization is already a member."}
        </p>
      ) : (
        <Form c={c} action={projectUrl(project, "members/add#add")}>
          <Select label="Person" name="userId" options={people} value={typed?.userId} />
          <div class="row">
            <Select label="Role" name="role" options={projectRole.options} value={typed?.role} />
            <Checkbox label={RUNTIME} name="runtime" checked={typed?.runtime === "true"} />
            <Button>Add member</Button>
          </div>
        </Form>
      )}
    </FormCard>
  );
}

async function showMembers(c: EdgeContext, refusal?: Refusal) {
  const [project, { organization }] = await Promise.all([projectOf(c), run(c, getIdentity)]);
  const { members, nextCursor } = await runIn(c, project, listMembers, queryOf(c, "cursor"));
  const manages = mayManage(project, organization.role);
  const done = DONE.get(c.req.query("done") ?? "");
  return projectPage(
    c,
    project,
    { tab: "Members", status: refusal?.status },
    <>
      {!project.role && (
        <Notice>As an administrator you can manage this project. Its content needs a role in it.</Notice>
      )}
      {refusal && refusal.form !== "add" && <Notice tone="danger">{refusal.failure.message}</Notice>}
      {done && <Notice tone="success">{done}</Notice>}
      <Records caption="Members" headings={manages ? ["Person", "Role", ""] : ["Person", "Role"]}>
        {members.map((member) => (
          <tr>
            <td class="prose">
              <strong>{member.name}</strong>
              <p class="muted">{member.email}</p>
            </td>
            {manages ? (
              <Controls c={c} project={project} member={member} />
            ) : (
              <td>
                <Badge>{member.role}</Badge> {member.runtime && <span class="hint">{RUNTIME}</span>}
              </td>
            )}
          </tr>
        ))}
      </Records>
      {!refusal && <NextPage c={c} cursor={nextCursor} />}
      {manages && (await addCard(c, project, refusal))}
    </>,
  );
}

async function set(c: EdgeContext, { userId, role, runtime }: Fields) {
  const project = await projectOf(c);
  // The role decides for all but an editor, so a box left ticked does not stop a change to viewer.
  await runIn(c, project, setMember, {
    userId,
    role,
    ...(role === "editor" && { runtime: runtime === "true" }),
  });
  return projectUrl(project, "members?done=set#content");
}

async function remove(c: EdgeContext, { userId }: Fields) {
  const [project, { user }] = await Promise.all([projectOf(c), run(c, getIdentity)]);
  await runIn(c, project, removeMember, { userId });
  // Someone who has left can no longer see the project.
  return userId === user.id ? "/console" : projectUrl(project, "members?done=remove");
}

export const memberPages = consoleHandler().get("/members", (c) => showMembers(c));
for (const [form, handle] of Object.entries({ add: set, change: set, remove })) {
  memberPages.post(`/members/${form}`, (c) =>
    handleForm(c, form, (fields) => handle(c, fields), showMembers),
  );
}
