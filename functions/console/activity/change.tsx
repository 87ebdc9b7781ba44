import { CallError } from "../../../shared/base/errors.ts";
import { formatBytes } from "../../../shared/base/limits.ts";
import { counted } from "../../../shared/base/text.ts";
import { KEPT_BYTES, KEPT_FOR } from "../../../shared/changes/log.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { type Difference, showChange } from "../../internal/changes.ts";
import { undoChange } from "../../tools/files.ts";
import { FileState } from "../git/parts.tsx";
import { Card, Fact, Notice, Time } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { pageWithForms } from "../ui/form-page.tsx";
import { returnedForms } from "../ui/form-state.ts";
import { Refusal, refused } from "../ui/forms.tsx";
import { type Project, projectOf, projectPage, runIn } from "../ui/project.tsx";
import { NextPage, Table } from "../ui/table.tsx";
import { fileDiffs } from "../views/diff.tsx";
import { type Change, changeUrl, nameOf, Through, UndoButton, undoForm } from "./parts.tsx";

/** A dry run of an undo blocks the project while it lasts, so the page makes none for a change larger than this. */
const MAX_TRIED_FILES = 1000;

const LACKING: Record<NonNullable<Difference["lacking"]>, string> = {
  binary: "is binary, so its difference is not shown.",
  large: "is over 1 MiB, so its difference is not shown.",
  gone: "has a version that was too large to keep, so its difference is not shown.",
  coarse: "changed in too many ways to compare, so lines that stayed may be shown as replaced.",
  long: "has more differences than are shown here.",
};

/** The tool's advice names its `paths` argument, which means nothing on a page. */
const explained = ({ message }: { message: string }): string =>
  message.replace("name only the other files in paths", "choose another file below and undo only that");

function gone(error: unknown): never {
  const message = `This change has expired or was cleared. Changes are kept for ${KEPT_FOR}.`;
  throw error instanceof CallError && error.failure.code === "NOT_FOUND"
    ? new CallError("NOT_FOUND", message)
    : error;
}

/** The Undo button, or why it would not work. */
async function undoControl(c: EdgeContext, project: Project, change: Change, path: string | undefined) {
  if (change.tooLargeToUndo) {
    return (
      <Notice tone="warning">
        This change replaced more than {formatBytes(KEPT_BYTES)}, which was too large to keep. It cannot be
        undone.
      </Notice>
    );
  }
  const button = <UndoButton c={c} project={project} change={change} path={path} />;
  if (project.role === "viewer" || change.fileCount > MAX_TRIED_FILES) return button;
  const request = { changeId: change.changeId, ...(path && { paths: [path] }), dryRun: true };
  const tried = await runIn(c, project, undoChange, request).catch(refused);
  if (tried instanceof Refusal) return <Notice tone="warning">{explained(tried.failure)}</Notice>;
  return [tried.notes?.map((note) => <Notice>{note}</Notice>), tried.fileCount > 0 && button];
}

async function show(c: EdgeContext) {
  const problem = returnedForms.get(c)?.problem;
  if (problem) problem.message = explained(problem);
  const project = await projectOf(c);
  const filters = queryOf(c, "path", "from");
  const { path } = filters;
  const request = { ...filters, changeId: c.req.param("changeId") };
  const { change, differences, next } = await runIn(c, project, showChange, request).catch(gone);
  const { changeId, fileCount, time, user } = change;
  const title = `A change to ${counted(fileCount, "file")}`;
  return projectPage(
    c,
    project,
    { tab: "Activity", title },
    <>
      {c.req.query("done") === "undo" && (
        <Notice tone="success">
          Undone, as this new change. Commits, staged files and a merge under way stay as they were.
        </Notice>
      )}
      <Card title={title}>
        <dl>
          <Fact label="Who">
            {nameOf(change)} {user.email && <span class="muted">{user.email}</span>}
          </Fact>
          <Fact label="Through">
            <Through {...change} />
          </Fact>
          <Fact label="Time">
            <Time value={time} />
          </Fact>
        </dl>
        {!problem && (await undoControl(c, project, change, path))}
      </Card>
      {path && (
        <p>
          Only {path} is shown. <a href={changeUrl(project, changeId)}>Show the whole change</a>
        </p>
      )}
      <div class="listing stack">
        <Table caption="Changed files" headings={["File", "Change"]} empty="The change has no file here.">
          {differences.map((file) => (
            <tr>
              <td>
                <a href={changeUrl(project, changeId, { path: file.path })}>{file.path}</a>
                {file.renamedTo && ` → ${file.renamedTo}`}
              </td>
              <td>
                <FileState state={file.state} />
              </td>
            </tr>
          ))}
        </Table>
        <NextPage c={c} cursor={next} name="from" />
      </div>
      {differences.map((file) => [
        fileDiffs(file.patch),
        file.lacking && (
          <p class="muted prose">
            {file.path} {LACKING[file.lacking]}
          </p>
        ),
      ])}
    </>,
  );
}

export const activityChangePage = pageWithForms("/activity/:changeId", show, [undoForm]);
