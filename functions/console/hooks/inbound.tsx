import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { preset } from "../../../shared/hooks/inbound/settings.ts";
import { KIND_OPTIONS } from "../jobs/parts.tsx";
import { Button, Field, optionsOf, Select } from "../ui/components.tsx";
import { Checkbox, FormCard } from "../ui/forms.tsx";
import { type PageProps, projectUrl } from "../ui/project.tsx";
import { Records, RemoveButton } from "../ui/table.tsx";
import { addHook, dropHook } from "./hook-forms.ts";
import { type Hook, HookRow, SIGNATURE_LABELS } from "./parts.tsx";

const OPERATIONS = [...KIND_OPTIONS, { value: "test", label: "Run the tests" }];

export function InboundList({ c, project, hooks }: PageProps & { hooks: Hook[] }) {
  const urlOf = ({ hookId }: Hook) =>
    project.role === "owner" ? projectUrl(project, `hooks/inbound/${hookId}`) : undefined;
  return (
    <Records
      caption="Inbound hooks"
      headings={["Hook", "State", "Last 24 hours", ""]}
      empty="No inbound hooks."
    >
      {hooks.map((hook) => (
        <HookRow
          hook={hook}
          href={urlOf(hook)}
          deleteForm={
            <dropHook.Form c={c} about={{ hookId: hook.hookId, name: hook.name }}>
              <RemoveButton verb="Delete" of={hook.name} />
            </dropHook.Form>
          }
        />
      ))}
    </Records>
  );
}

export function InboundForm({ c, hasSource }: { c: EdgeContext; hasSource: boolean }) {
  const description =
    "Each push is fetched, fast-forwarded if it is to the current branch, and checked by a job or by its tests. The hook acts as you, and ends when you no longer own the project or sign out everywhere.";
  return (
    <FormCard name="create" title="Add an inbound hook" description={description}>
      <addHook.Form c={c}>
        <div class="row">
          <Field label="Name" name="name" required maxlength={100} autocomplete="off" />
          <Select label="Signature" name="signature" options={optionsOf(SIGNATURE_LABELS)} />
        </div>
        <div class="row">
          <Select label="Job" name="operation" options={OPERATIONS} />
          <Field label="Top module" name="top" placeholder="The project's" />
        </div>
        <Field
          label="Targets"
          name="targets"

          placeholder="All that can run"
          hint="For the tests: names or globs, with spaces between them."
        />
        <div class="row">
          <Field label="Branch" name="branch" placeholder="Any" />
          <Field
            label="Credits a day"
            name="creditsPerDay"
            type="number"
            min={1}
            required
            value={preset.parse({}).creditsPerDay}
          />
        </div>
        <div>
          <Checkbox label="Fetch from the project's source" name="fetch" checked={hasSource} />
          <Checkbox label="Report a commit status there" name="commitStatus" checked={hasSource} />
        </div>
        {!hasSource && (
          <p class="hint">
            This project has no source repository to fetch from, so a hook can check only commits that the
            project already has. You can set one under Settings.
          </p>
        )}
        <Button>Add hook</Button>
      </addHook.Form>
    </FormCard>
  );
}
