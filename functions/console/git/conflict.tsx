// One file of a merge that ended in conflicts, and the ways to resolve it.
import { formatBytes } from "../../../shared/base/limits.ts";
import { counted, head } from "../../../shared/base/text.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { type ConflictedFile, MAX_CHOICES, MAX_EDITED_BYTES } from "../../../shared/git/conflicts.ts";
import { resolveFile, showConflictedFile } from "../../internal/uncommitted.ts";
import { Button, Card, Empty, LinkButton, Notice, optionsOf, TextArea } from "../ui/components.tsx";
import { defineForm, type Sent } from "../ui/define-form.tsx";
import { queryOf } from "../ui/fields.ts";
import { pageWithForms } from "../ui/form-page.tsx";
import { type PageProps, projectOf, projectPage, projectUrl, runIn } from "../ui/project.tsx";
import { mayEdit } from "./changed-files.tsx";
import { fileNow } from "./changes-forms.tsx";
import { diffOf } from "./diff.tsx";
import { CommitLink } from "./parts.tsx";

const MAX_SIDE_LENGTH = 20_000;
const CHOICES = optionsOf({ ours: "Ours", theirs: "Theirs", both: "Both, ours first" });

const resolving = {
  action: resolveFile,
  current: fileNow,
  undoable: true,
  done: (_: unknown, sent: Sent) => projectUrl(sent, "changes"),
} as const;

const takeSide = defineForm({ name: "conflict.take-side", ...resolving });

const choose = defineForm({
  name: "conflict.choose",
  ...resolving,
  args: ({ fields: { path }, typed }) => ({ path, choices: [...typed.values()] }),
});

const edit = defineForm({
  name: "conflict.edit",
  ...resolving,
  args: ({ fields: { path, text = "" } }) => ({ path, text }),
});

type Props = PageProps & { path: string; file: ConflictedFile };

const placeOf = ({ c, project, path, file }: Props) => ({ c, project, about: { path }, shown: file.shown });

function Lines({ label, text }: { label: string; text: string }) {
  const shown = head(text, MAX_SIDE_LENGTH);
  return (
    <div>
      <strong>{label}</strong>
      {text ? <pre tabindex={0}>{shown}</pre> : <p class="muted">No lines</p>}
      {shown !== text && <mark>… {counted(text.length - shown.length, "more character")}</mark>}
    </div>
  );
}

function Choices(props: Props) {
  const editable = mayEdit(props.project);
  const panels = props.file.conflicts.map(({ line, ours, theirs }, at) => (
    <section class="panel conflict">
      <header>
        <strong>At line {line}</strong>
      </header>
      <div class="sides">
        <Lines label="Ours" text={ours} />
        <Lines label="Theirs" text={theirs} />
      </div>
      {editable && (
        <div class="actions" role="radiogroup" aria-label={`What to keep at line ${line}`}>
          {CHOICES.map(({ value, label }) => (
            <label>
              <input type="radio" name={`choice${at}`} value={value} required />
              {label}
            </label>
          ))}
        </div>
      )}
    </section>
  ));
  if (!editable) return <>{panels}</>;
  return (
    <choose.Form {...placeOf(props)}>
      {panels}
      <Button>Resolve with these choices</Button>
    </choose.Form>
  );
}

function WholeFile(props: Props) {
  const { has, hasMarkers } = props.file;
  const description = hasMarkers
    ? "This also drops the other side's changes to this file that have no conflict."
    : "The saved file has no conflict markers. Choose the version to keep.";
  return (
    <Card title="Take a whole side" description={description}>
      <takeSide.Form {...placeOf(props)} class="actions">
        {(["ours", "theirs"] as const).map((side) => (
          <Button variant={has[side] ? "plain" : "danger"} name="side" value={side}>
            {has[side] ? `Take ${side}` : `Take ${side}: delete the file`}
          </Button>
        ))}
        {!hasMarkers && (
          <Button variant="plain">{has.saved ? "Keep it as it is saved" : "Leave it deleted"}</Button>
        )}
      </takeSide.Form>
    </Card>
  );
}

function Editor(props: Props) {
  const { text, has } = props.file;
  if (!has.saved) return null;
  if (text === undefined) {
    return (
      <p class="muted">
        This file cannot be edited here. That needs UTF-8 text of up to {formatBytes(MAX_EDITED_BYTES)}, with
        one kind of line ending.
      </p>
    );
  }
  return (
    <Card title="Edit the text">
      <edit.Form {...placeOf(props)} class="editor">
        <TextArea label="Text" name="text" rows={Math.min(text.split("\n").length + 1, 24)} wrap="off">
          {text}
        </TextArea>
        <Button variant="plain">Resolve with this text</Button>
      </edit.Form>
    </Card>
  );
}

async function resolutions(props: Props) {
  const { c, project, path, file } = props;
  const { branch, merging, has, hasMarkers, conflicts } = file;
  const lacking = (["ours", "theirs"] as const).filter((side) => !has[side]);
  return (
    <>
      <p class="muted prose">
        Ours is {branch}, and theirs is <CommitLink project={project} commit={merging} />.{" "}
        {lacking.length > 0 &&
          `There is no file at this path in ${lacking.join(" or ")}: it was deleted there, or has another name.`}
      </p>
      {hasMarkers && conflicts.length === 0 && (
        <Notice tone="warning">
          The conflicts cannot be listed: their markers do not pair up, or there are more than {MAX_CHOICES}.
        </Notice>
      )}
      {conflicts.length > 0 && <Choices {...props} />}
      {mayEdit(project) && [<WholeFile {...props} />, <Editor {...props} />]}
      {conflicts.length === 0 && [
        <h2>From ours to theirs</h2>,
        await diffOf(c, project, { from: file.head, to: merging }, [path]),
      ]}
    </>
  );
}

async function showConflict(c: EdgeContext) {
  const project = await projectOf(c);
  const { path = "" } = queryOf(c, "path");
  const { file } = await runIn(c, project, showConflictedFile, { path });
  return projectPage(
    c,
    project,
    { tab: "Changes", title: path },
    <>
      <div class="toolbar">
        <h2 class="prose">{path}</h2>
        <LinkButton href={projectUrl(project, "changes")}>All changes</LinkButton>
      </div>
      {file ? await resolutions({ c, project, path, file }) : <Empty>This file has no conflict.</Empty>}
    </>,
  );
}

export const conflictPage = pageWithForms("/changes/conflict", showConflict, [takeSide, choose, edit]);
