import { preset } from "../../../shared/hooks/inbound/settings.ts";
import { KIND_OPTIONS } from "../jobs/parts.tsx";
import { Badge, Button, Empty, Field, Form, Select, Table } from "../ui/components.tsx";
import { Checkbox, FormCard, typedIn } from "../ui/forms.tsx";
import { projectUrl } from "../ui/project.tsx";
import {
  creditsOf,
  DeleteButton,
  type Hook,
  presetOf,
  SIGNATURE_LABELS,
  StateBadge,
  type View,
} from "./parts.tsx";

const optionsOf = (labels: Record<string, string>) =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

export function InboundList({ c, project, hooks }: View & { hooks: Hook[] }) {
  if (hooks.length === 0) return <Empty>No inbound hooks.</Empty>;
  return (
    <div class="records">
      <Table caption="Inbound hooks" headings={["Hook", "State", "Last 24 hours", ""]}>
        {hooks.map((hook) => (
          <tr>
            <td class="prose">
              {project.role === "owner" ? (
                <a href={projectUrl(project, `hooks/inbound/${hook.hookId}`)}>{hook.name}</a>
              ) : (
                <strong>{hook.name}</strong>
              )}{" "}
              <Badge>{SIGNATURE_LABELS[hook.signature]}</Badge>
              <p class="hint">
                {presetOf(hook)}, as {hook.ownerEmail}
              </p>
            </td>
            <td>
              <StateBadge state={hook.state} />
            </td>
            <td class="nowrap">{creditsOf(hook)}</td>
            <td>
              <DeleteButton
                c={c}
                action={projectUrl(project, "hooks/delete")}
                id={hook.hookId}
                of={hook.name}
              />
            </td>
          </tr>
        ))}
      </Table>
    </div>
  );
}

export function InboundForm({ c, project, refusal }: View) {
  const typed = typedIn("create", refusal);
  const ticked = (name: string) => !typed || typed[name] === "true";
  const description =
    "Each push is fetched, fast-forwarded if it is to the current branch, and checked by a job. The hook acts as you, and ends when you no longer own the project or sign out everywhere.";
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
          <Select label="Job" name="operation" options={KIND_OPTIONS} value={typed?.operation} />
          <Field label="Top module" name="top" value={typed?.top} placeholder="The project's" />
        </div>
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
