import { preset } from "../../../shared/hooks/inbound/settings.ts";
import { KIND_OPTIONS } from "../jobs/parts.tsx";
import { Button, Field, Form, optionsOf, Select } from "../ui/components.tsx";
import { Checkbox, FormCard, typedIn } from "../ui/forms.tsx";
import { type PageProps, projectUrl } from "../ui/project.tsx";
import { Records } from "../ui/table.tsx";
import { type Hook, HookRow, SIGNATURE_LABELS } from "./parts.tsx";

const OPERATIONS = [...KIND_OPTIONS, { value: "test", label: "Run the tests" }];

export function InboundList({ c, project, hooks }: PageProps & { hooks: Hook[] }) {
  const deleteForm = { c, action: projectUrl(project, "hooks/delete") };
  const urlOf = ({ hookId }: Hook) =>
    project.role === "owner" ? projectUrl(project, `hooks/inbound/${hookId}`) : undefined;
  return (
    <Records
      caption="Inbound hooks"
      headings={["Hook", "State", "Last 24 hours", ""]}
      empty="No inbound hooks."
    >
      {hooks.map((hook) => (
        <HookRow hook={hook} href={urlOf(hook)} deleteForm={deleteForm} />
      ))}
    </Records>
  );
}

export function InboundForm({ c, project, refusal }: PageProps) {
  const typed = typedIn("create", refusal);
  const ticked = (name: string) => !typed || typed[name] === "true";
  const description =
    "Each push is fetched, fast-forwarded if it is to the current branch, and checked by a job or by its tests. The hook acts as you, and ends when you no longer own the project or sign out everywhere.";
  return (
    <FormCard name="create" title="Add an inbound hook" description={description} refusal={refusal}>
      <Form c={c} action={projectUrl(project, "hooks/create#create")}>
        <div class="row">
          <Field label="Name" name="name" value={typed?.name} required maxlength={100} autocomplete="off" />
          <Select
            label="Signature"
            name="signature"
            options={optionsOf(SIGNATURE_LABELS)}
            value={typed?.signature}
          />
        </div>
        <div class="row">
          <Select label="Job" name="operation" options={OPERATIONS} value={typed?.operation} />
          <Field label="Top module" name="top" value={typed?.top} placeholder="The project's" />
        </div>
        <Field
          label="Targets"
          name="targets"
          value={typed?.targets}
          placeholder="All that can run"
          hint="For the tests: names or globs, with spaces between them."
        />
        <div class="row">
          <Field label="Branch" name="branch" value={typed?.branch} placeholder="Any" />
          <Field
            label="Credits a day"
            name="creditsPerDay"
            type="number"
            min={1}
            required
            value={typed?.creditsPerDay ?? preset.parse({}).creditsPerDay}
          />
        </div>
        <div>
          <Checkbox label="Fetch from the project's source" name="fetch" checked={ticked("fetch")} />
          <Checkbox
            label="Report a commit status there"
            name="commitStatus"
            checked={ticked("commitStatus")}
          />
        </div>
        <Button>Add hook</Button>
      </Form>
    </FormCard>
  );
}
