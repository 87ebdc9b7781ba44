import { invalidArgument } from "../../../shared/base/errors.ts";
import { isObject, type JsonObject, parseJson } from "../../../shared/base/json.ts";
import type { Facts } from "../../../shared/call/forms.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { getSettings, updateSettings } from "../../tools/files.ts";
import { Button, Card, CodeBlock, Field, Notice, TextArea } from "../ui/components.tsx";
import { defineForm } from "../ui/define-form.tsx";
import { Checkbox, refused } from "../ui/forms.tsx";
import { type Project, projectUrl, runIn } from "../ui/project.tsx";
import { listRtlChoices } from "./rtl-choices.ts";
import { fromFields, OTHER_KEYS, patchBetween, toFields } from "./rtl-fields.ts";

/** The names of the fields that add an include folder start with this. */
const ADD = "add:";
const MAX_BOXES = 12;

const rtlOf = ({ rtl }: JsonObject): JsonObject => (isObject(rtl) ? rtl : {});

const factsOf = (rtl: JsonObject): Facts =>
  Object.fromEntries(Object.entries(rtl).map(([key, value]) => [key, JSON.stringify(value)]));

/** The folder joins the include folders, but a mistake in it belongs beside its own field. */
function requireFolder(folder: string): void {
  try {
    fromFields({ includeDirs: folder });
  } catch (error) {
    throw invalidArgument("folder", refused(error).failure.message.replace(/^includeDirs\S*/, "The folder"));
  }
}

export const rtlForm = defineForm({
  name: "settings.rtl",
  action: updateSettings,
  undoable: true,
  current: (_, { workspace }) => factsOf(rtlOf(workspace.settings.get().settings)),
  // The patch starts from what was shown, so that a resend is the same call.
  args({ fields, shown }) {
    const before = Object.entries(shown).map(([key, json]) => [
      key,
      typeof json === "string" && parseJson(json, "The form"),
    ]);
    const ticked = Object.keys(fields).flatMap((name) =>
      name.startsWith(ADD) ? name.slice(ADD.length) : [],
    );
    requireFolder(fields.folder ?? "");
    const includeDirs = [fields.includeDirs, ...ticked, fields.folder].join("\n");
    const rtl = patchBetween(Object.fromEntries(before), fromFields({ ...fields, includeDirs }));
    return { patch: { rtl }, settingsVersion: fields.settingsVersion };
  },
  wording: {
    SETTINGS_CONFLICT: "Other settings changed since the page was shown, so nothing was saved. Save again.",
  },
  done: (_, sent) => projectUrl(sent, "settings?done=rtl#rtl"),
});

const Choices = ({ id, values }: { id: string; values: string[] }) => (
  <datalist id={id}>
    {values.map((value) => (
      <option value={value} />
    ))}
  </datalist>
);

async function editor(c: EdgeContext, project: Project, rtl: JsonObject, settingsVersion: string) {
  const { fields, rest } = toFields(rtl);
  const included = new Set(fields.includeDirs?.split("\n"));
  const { modules, folders, headerFolders, fileLists, isPartial, doubts } = await runIn(
    c,
    project,
    listRtlChoices,
    { top: fields.top, includeDirs: [...included] },
  );
  const offered = headerFolders.filter((folder) => !included.has(folder)).slice(0, MAX_BOXES);
  const unset = (key: string, otherwise?: string) => (key in rest ? "Set in the JSON below" : otherwise);
  const line = (label: string, name: string, list: string, placeholder: string) => (
    <Field
      label={label}
      name={name}
      value={fields[name]}
      list={list}
      placeholder={unset(name, placeholder)}
      autocomplete="off"
    />
  );
  const lines = (label: string, name: string, hint: string) => (
    <TextArea label={label} name={name} rows={3} hint={hint} placeholder={unset(name)}>
      {fields[name]}
    </TextArea>
  );
  return (
    <rtlForm.Form c={c} project={project} shown={factsOf(rtl)}>
      <input type="hidden" name="settingsVersion" value={settingsVersion} />
      {doubts.length > 0 && <Notice tone="warning">{doubts.join(" ")}</Notice>}
      <Choices id="modules" values={modules} />
      <Choices id="folders" values={folders} />
      <Choices id="file-lists" values={fileLists} />
      <div class="pair">
        {line("Top module", "top", "modules", "Automatic")}
        {line("Testbench", "testbench", "modules", "Automatic")}
      </div>
      {line("File list", "fileList", "file-lists", "A .f file, a FuseSoC core or Bender.yml")}
      <div class="pair">
        {lines("Include folders", "includeDirs", "One a line, in the order in which they are searched.")}
        <Field
          label="Add a folder"
          name="folder"
          list="folders"
          placeholder="Choose or type"
          autocomplete="off"
        />
      </div>
      {offered.length > 0 && (
        <fieldset>
          <legend>Add folders that hold headers</legend>
          {offered.map((folder) => (
            <Checkbox label={folder} name={ADD + folder} checked={false} />
          ))}
        </fieldset>
      )}
      {isPartial && (
        <p class="hint">This project is too large for all its names to be offered. You can type any other.</p>
      )}
      <div class="pair">
        {lines("Sources", "sources", "One glob a line, such as rtl/**.")}
        {lines("Leave out", "exclude", "One glob a line, such as vendor/**.")}
        {lines("Defines", "defines", "One a line: NAME, or NAME=value.")}
        {lines("Parameters", "parameters", "One a line: WIDTH=8.")}
      </div>
      <TextArea label="Other settings, as JSON" name="rtl" rows={4} hint={`Keys: ${OTHER_KEYS.join(", ")}.`}>
        {JSON.stringify(rest, null, 2)}
      </TextArea>
      <Button>Save RTL settings</Button>
    </rtlForm.Form>
  );
}

export async function rtlCard(c: EdgeContext, project: Project) {
  const { settings, settingsVersion } = await runIn(c, project, getSettings);
  const rtl = rtlOf(settings);
  return (
    <div id="rtl" class="split">
      <Card title="RTL settings" description="Which files make the design, and which module is its top.">
        <div class="stack">
          {c.req.query("done") === "rtl" && <Notice tone="success">Saved.</Notice>}
          {project.role === "viewer" ? (
            <CodeBlock>{JSON.stringify(rtl, null, 2)}</CodeBlock>
          ) : (
            await editor(c, project, rtl, settingsVersion)
          )}
        </div>
      </Card>
    </div>
  );
}
