import type { Member } from "../../../shared/access/members.ts";
import { projectRole } from "../../../shared/access/projects.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { getIdentity } from "../../tools/browse.ts";
import { listCandidates, listMembers } from "../../tools/members.ts";
import { Badge, Button, Notice, Options, Select } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { pageWithForms } from "../ui/form-page.tsx";
import { Checkbox, FormCard, SearchBox } from "../ui/forms.tsx";
import { mayManage, type Project, projectOf, projectPage, projectUrl, runIn } from "../ui/project.tsx";
import { run } from "../ui/session.ts";
import { NextPage, Records, RemoveButton } from "../ui/table.tsx";
import { addMember, changeMember, dropMember, memberFacts } from "./member-forms.ts";

const RUNTIME = "May run jobs";
const DONE = new Map([
  ["set", "The member's role is saved."],
  ["remove", "The member was removed."],
]);

function Controls({ c, member }: { c: EdgeContext; member: Member }) {
  const { userId, name, role, runtime } = member;
  const place = { c, about: { userId, name }, shown: memberFacts(member) };
  return (
    <>
      <td>
        <changeMember.Form {...place} class="actions">
          <select name="role" aria-label={`Role of ${name}`}>
            <Options options={projectRole.options} value={role} />
          </select>
          {role === "editor" && <Checkbox label={RUNTIME} name="runtime" checked={runtime} />}
          <Button variant="plain" aria-label={`Save the role of ${name}`}>
            Save
          </Button>
        </changeMember.Form>
      </td>
      <td>
        <dropMember.Form {...place}>
          <RemoveButton verb="Remove" of={name} />
        </dropMember.Form>
      </td>
    </>
  );
}

async function addCard(c: EdgeContext, project: Project) {
  const filters = queryOf(c, "query");
  const { candidates, nextCursor } = await runIn(c, project, listCandidates, { ...filters, limit: 50 });
  const people = candidates.map(({ userId, name, email }) => ({
    value: userId,
    label: `${name} (${email})`,
  }));
  const description =
    "A viewer reads the source, an editor also changes it, and an owner also manages the project. Owners may always run jobs, and viewers never.";
  return (
    <FormCard name="add" title="Add a member" description={description}>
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
        <addMember.Form c={c}>
          <Select label="Person" name="userId" options={people} />
          <div class="row">
            <Select label="Role" name="role" options={projectRole.options} />
            <Checkbox label={RUNTIME} name="runtime" checked={false} />
            <Button>Add member</Button>
          </div>
        </addMember.Form>
      )}
    </FormCard>
  );
}

async function showMembers(c: EdgeContext) {
  const [project, { organization }] = await Promise.all([projectOf(c), run(c, getIdentity)]);
  const { members, nextCursor } = await runIn(c, project, listMembers, queryOf(c, "cursor"));
  const manages = mayManage(project, organization.role);
  const done = DONE.get(c.req.query("done") ?? "");
  return projectPage(
    c,
    project,
    { tab: "Members" },
    <>
      {!project.role && (
        <Notice>As an administrator you can manage this project. Its content needs a role in it.</Notice>
      )}
      {done && <Notice tone="success">{done}</Notice>}
      <Records caption="Members" headings={manages ? ["Person", "Role", ""] : ["Person", "Role"]}>
        {members.map((member) => (
          <tr>
            <td class="prose">
              <strong>{member.name}</strong>
              <p class="muted">{member.email}</p>
            </td>
            {manages ? (
              <Controls c={c} member={member} />
            ) : (
              <td>
                <Badge>{member.role}</Badge> {member.runtime && <span class="hint">{RUNTIME}</span>}
              </td>
            )}
          </tr>
        ))}
      </Records>
      <NextPage c={c} cursor={nextCursor} />
      {manages && (await addCard(c, project))}
    </>,
  );
}

export const memberPages = pageWithForms("/members", showMembers, [addMember, changeMember, dropMember]);
