import type { Child } from "hono/jsx";
import type { z } from "zod";
import type { getSource } from "../../tools/projects.ts";
import { Button, Field, optionsOf, Select } from "../ui/components.tsx";
import { pageQuery } from "../ui/form-state.ts";
import { FormCard } from "../ui/forms.tsx";
import type { PageProps } from "../ui/project.tsx";
import {
  deleteForm,
  detailFacts,
  detailsForm,
  forgetSource,
  resetFacts,
  resetForm,
  sourceFacts,
  sourceForm,
} from "./settings-forms.ts";

/** Makes a card of the settings page, which says so when its form has just been saved. */
export function section({ c }: PageProps, name: string, doneMessage = "Saved.") {
  return (title: string, description: Child, content: Child) => (
    <FormCard
      name={name}
      title={title}
      description={description}
      done={pageQuery(c, "done") === name && doneMessage}
    >
      {content}
    </FormCard>
  );
}

export function Details({ editable, ...view }: PageProps & { editable: boolean }) {
  const card = section(view, "details");
  const { name, slug, description } = view.project;
  return card(
    "Details",
    <>
      Project ID
      <br />
      <code>{view.project.projectId}</code>
    </>,
    editable ? (
      <detailsForm.Form {...view} shown={detailFacts(view.project)}>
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
      </detailsForm.Form>
    ) : (
      <p>
        Its slug is <code>{slug}</code>. An owner can change that, its name and its description.
      </p>
    ),
  );
}

const PROVIDERS = optionsOf({ github: "GitHub", gitlab: "GitLab" });
const MODES = optionsOf({ local: "Local", cloud: "Cloud", altifigence_cloud: "Altifigence Cloud" });

export function Source({ source, executionMode, ...view }: PageProps & z.output<typeof getSource.output>) {
  const card = section(view, "source");
  const place = { ...view, shown: sourceFacts({ source, executionMode }) };
  return card(
    "Source repository",
    "Where this project's repository lives. Recording it transfers nothing.",
    view.project.role === "owner" ? (
      <sourceForm.Form {...place}>
        <Field
          label="Repository URL"
          name="remoteUrl"
          type="url"
          value={source?.remoteUrl}
          required
          placeholder="https://github.com/team/chip"
        />
        <div class="row">
          <Select label="Provider" name="provider" options={PROVIDERS} value={source?.provider} />
          <Field label="Branch" name="branch" value={source?.branch ?? ""} placeholder="Optional" />
          <Select label="Jobs run in" name="executionMode" options={MODES} value={executionMode} />
        </div>
        <div class="actions">
          <Button>Save repository</Button>
          {source && (
            <forgetSource.Button {...place} variant="danger">
              Forget repository
            </forgetSource.Button>
          )}
        </div>
      </sourceForm.Form>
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
  const card = section(view, name, "The project is now empty.");
  const [title, description] = REMOVALS[name];
  const { slug, generation } = view.project;
  const [form, shown] =
    name === "reset" ? [resetForm, resetFacts(slug, generation)] : [deleteForm, detailFacts(view.project)];
  return card(
    title,
    description,
    <form.Form {...view} about={{ slug }} shown={shown} class="row">
      <Field label={`Type ${slug} to ${name} it`} name="confirm" required autocomplete="off" />
      <Button variant="danger">{title}</Button>
    </form.Form>,
  );
}
