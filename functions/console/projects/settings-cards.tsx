import type { Child } from "hono/jsx";
import type { z } from "zod";
import type { getSource } from "../../tools/projects.ts";
import { Badge, Button, Field, Form, optionsOf, Select } from "../ui/components.tsx";
import { FormCard, typedIn } from "../ui/forms.tsx";
import { type PageProps, projectUrl } from "../ui/project.tsx";

/** What one settings form needs, by its name: what was typed into it, its card, and the `Form`'s props. */
export function section({ c, project, refusal }: PageProps, name: string, doneMessage = "Saved.") {
  const done = c.req.query("done") === name && doneMessage;
  return {
    typed: typedIn(name, refusal),
    card: (title: string, description: Child, content: Child) => (
      <FormCard name={name} title={title} description={description} refusal={refusal} done={done}>
        {content}
      </FormCard>
    ),
    form: { c, action: projectUrl(project, `settings/${name}#${name}`) },
  };
}

export function Details({ editable, ...view }: PageProps & { editable: boolean }) {
  const { typed, card, form } = section(view, "details");
  const { name, slug, description } = typed ?? view.project;
  return card(
    "Details",
    <>
      Project ID
      <br />
      <code>{view.project.projectId}</code>
    </>,
    editable ? (
      <Form {...form}>
        <Field label="Name" name="name" value={name} required maxlength={100} />
        <Field
          label="Slug"
          name="slug"
          value={slug}
          required
          hint="Names the project on the command line: a-z, 0-9 and -."
        />
        <Field label="Description" name="description" value={description ?? ""} maxlength={500} />
        <Button>Save details</Button>
      </Form>
    ) : (
      <p>
        Its slug is <code>{slug}</code>. An owner can change that, its name and its description.
      </p>
    ),
  );
}

export function Nda(view: PageProps) {
  const { ndaProtected, role } = view.project;
  const { card, form } = section(view, "nda", "Saved. It holds from the very next call.");
  return card(
    "NDA protection",
    "While it is on, no assistant or token can read or change this project's files, settings or diagnostics. Tools still see its name and members, and members still see everything in this console.",
    <div class="toolbar">
      <p>
        Protection is <Badge tone={ndaProtected ? "warning" : "neutral"}>{ndaProtected ? "on" : "off"}</Badge>
      </p>
      {role === "owner" ? (
        <Form {...form}>
          <Button
            name="protected"
            value={String(!ndaProtected)}
            variant={ndaProtected ? "danger" : "primary"}
          >
            Switch protection {ndaProtected ? "off" : "on"}
          </Button>
        </Form>
      ) : (
        <p class="muted">Only an owner of the project can switch it.</p>
      )}
    </div>,
  );
}

const PROVIDERS = optionsOf({ github: "GitHub", gitlab: "GitLab" });
const MODES = optionsOf({ local: "Local", cloud: "Cloud", altifigence_cloud: "Altifigence Cloud" });

export function Source({ source, executionMode, ...view }: PageProps & z.output<typeof getSource.output>) {
  const { typed, card, form } = section(view, "source");
  const shown = typed ?? source;
  return card(
    "Source repository",
    "Where this project's repository lives. Recording it transfers nothing.",
    view.project.role === "owner" ? (
      <Form {...form}>
        <Field
          label="Repository URL"
          name="remoteUrl"
          type="url"
          value={shown?.remoteUrl}
          required
          placeholder="https://github.com/team/chip"
        />
        <div class="row">
          <Select label="Provider" name="provider" options={PROVIDERS} value={shown?.provider} />
          <Field label="Branch" name="branch" value={shown?.branch ?? ""} placeholder="Optional" />
          <Select
            label="Jobs run in"
            name="executionMode"
            options={MODES}
            value={typed?.executionMode ?? executionMode}
          />
        </div>
        <div class="actions">
          <Button>Save repository</Button>
          {source && (
            <Button variant="danger" name="remove" value="true" formnovalidate>
              Forget repository
            </Button>
          )}
        </div>
      </Form>
    ) : (
      <p>
        {source ? (
          <code>{[source.remoteUrl, source.branch].filter(Boolean).join(" · ")}</code>
        ) : (
          "None is recorded."
        )}
      </p>
    ),
  );
}

const REMOVALS = {
  reset: ["Reset project", "Empties the workspace for good. The project and its members stay."],
  delete: ["Delete project", "Deletes the project with all its files, for everyone and for good."],
} as const;

export function Removal({ name, ...view }: PageProps & { name: keyof typeof REMOVALS }) {
  const { typed, card, form } = section(view, name, "The project is now empty.");
  const [title, description] = REMOVALS[name];
  return card(
    title,
    description,
    <Form {...form} class="row">
      <Field
        label={`Type ${view.project.slug} to ${name} it`}
        name="confirm"
        value={typed?.confirm}
        required
        autocomplete="off"
      />
      <Button variant="danger">{title}</Button>
    </Form>,
  );
}
