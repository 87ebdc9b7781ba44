import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { findProtected } from "../../admin/projects.ts";
import { listProjects } from "../../tools/browse.ts";
import { createProject } from "../../tools/projects.ts";
import { newToolsCard } from "../account/new-tools.tsx";
import { Badge, Button, Field, LinkButton, Notice } from "../ui/components.tsx";
import { defineForm } from "../ui/define-form.tsx";
import { queryOf } from "../ui/fields.ts";
import { pageWithForms } from "../ui/form-page.tsx";
import { FormCard, SearchBox } from "../ui/forms.tsx";
import { page } from "../ui/layout.tsx";
import { homeUrl } from "../ui/project.tsx";
import { run } from "../ui/session.ts";
import { NextPage, Records } from "../ui/table.tsx";

const create = defineForm({ name: "projects.create", action: createProject, done: homeUrl });

async function showProjects(c: EdgeContext) {
  const filters = queryOf(c, "query", "after");
  const { projects, nextCursor } = await run(c, listProjects, filters);
  const protection = await run(c, findProtected, { projectIds: projects.map(({ projectId }) => projectId) });
  return page(
    c,
    { title: "Projects", section: "/console" },
    <>
      {c.req.query("done") === "delete" && <Notice tone="success">The project was deleted.</Notice>}
      {await newToolsCard(c)}
      <div class="toolbar">
        <SearchBox action="/console" label="Find a project" value={filters.query} />
        <LinkButton href="#create">New project</LinkButton>
      </div>
      <Records
        caption="Projects"
        headings={["Project", "Slug", "Your role"]}
        empty={
          filters.query ? "No project matches that search." : "You are in no project yet. Create one below."
        }
      >
        {projects.map((project) => (
          <tr>
            <td class="prose">
              <a href={homeUrl(project)}>{project.name}</a>{" "}
              {project.state === "deleting" && <Badge tone="danger">Being deleted</Badge>}
              {protection.protected.includes(project.projectId) && (
                <Badge tone="warning">NDA protected</Badge>
              )}
              {protection.unknown.includes(project.projectId) && (
                <Badge tone="danger">Protection unknown</Badge>
              )}
              {project.locked && <Badge tone="warning">Locked</Badge>}
              {project.reviewRequired && <Badge>Review required</Badge>}
              {project.description && <p class="muted">{project.description}</p>}
            </td>
            <td class="nowrap">
              <code>{project.slug}</code>
            </td>
            <td>{project.role ? <Badge>{project.role}</Badge> : <span class="muted">None</span>}</td>
          </tr>
        ))}
      </Records>
      <NextPage c={c} cursor={nextCursor} name="after" />
      <FormCard name="create" title="New project" description="It starts empty, with you as its owner.">
        <create.Form c={c}>
          <div class="row">
            <Field label="Name" name="name" required maxlength={100} />
            <Field label="Slug" name="slug" placeholder="From the name" />
          </div>
          <Field
            label="Description"
            name="description"

            maxlength={500}
            placeholder="Optional"
          />
          <Button>Create project</Button>
        </create.Form>
      </FormCard>
    </>,
  );
}

export const listPages = pageWithForms("/console", showProjects, [create]);
