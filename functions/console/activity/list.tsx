import { counted } from "../../../shared/base/text.ts";
import type { Facts } from "../../../shared/call/forms.ts";
import { KEPT_FOR } from "../../../shared/changes/log.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { clearChanges } from "../../admin/projects.ts";
import { listFileChanges } from "../../tools/files.ts";
import { Badge, Button, Field, Notice, Time } from "../ui/components.tsx";
import { defineForm, readNow } from "../ui/define-form.tsx";
import { queryOf } from "../ui/fields.ts";
import { pageWithForms } from "../ui/form-page.tsx";
import { FormCard, Refusal, refused } from "../ui/forms.tsx";
import { type PageProps, projectOf, projectPage, projectUrl, runIn } from "../ui/project.tsx";
import { NextPage, Table, TimeCell } from "../ui/table.tsx";
import { type Change, changeUrl, nameOf, Through, UndoButton } from "./parts.tsx";

function Row({ c, project, change, path }: PageProps & { change: Change; path?: string }) {
  const { changeId, files, fileCount, time, user } = change;
  return (
    <tr>
      <td class="prose">
        <a href={changeUrl(project, changeId)}>
          {files[0]?.path}
          {fileCount > 1 && ` and ${counted(fileCount - 1, "more file")}`}
        </a>{" "}
        {change.tooLargeToUndo && <Badge tone="warning">Too large to undo</Badge>}
      </td>
      <td class="muted author" title={user.email}>
        {nameOf(change)}
      </td>
      <td class="muted">
        <Through {...change} />
      </td>
      <TimeCell value={time} />
      <td>
        <UndoButton
          c={c}
          project={project}
          change={change}
          path={fileCount > 1 ? path : undefined}
          variant="plain"
        />
      </td>
    </tr>
  );
}

/** Changes are only ever added at one end, so the latest stands for all that a clearing would erase. */
function latestOf({ changes: [change] }: { changes: Change[] }): Facts {
  if (!change) return {};
  const text = `${counted(change.fileCount, "file")} by ${nameOf(change)} at ${change.time.slice(11, 19)} UTC`;
  return { "The latest change": { text, version: change.changeId } };
}

const clear = defineForm({
  name: "activity.clear",
  action: clearChanges,
  current: (_, context) => latestOf(readNow(listFileChanges, context, { limit: 1 })),
  asks: () => ({
    title: "Clear the activity?",
    consequences:
      "Every change so far is erased, with the content that it keeps, and none of them can be undone any more.",
    button: "Clear",
  }),
  done: (_, sent) => projectUrl(sent, "activity?done=clear#clear"),
});

function Clear({ c, project, shown }: PageProps & { shown: Facts }) {
  return (
    <FormCard
      name="clear"
      title="Clear the activity"
      description="Erases this list and the content that it keeps, for good. The saved files and Git history stay."
      done={c.req.query("done") === "clear" && "The activity was cleared."}
    >
      <clear.Form c={c} project={project} shown={shown}>
        <Button variant="danger">Clear</Button>
      </clear.Form>
    </FormCard>
  );
}

async function showActivity(c: EdgeContext) {
  const project = await projectOf(c);
  const filters = queryOf(c, "path", "cursor");
  // It is read first, so that it is never a later change than the list shows.
  const latest = latestOf(await runIn(c, project, listFileChanges, { limit: 1 }));
  const page = await runIn(c, project, listFileChanges, { ...filters, limit: 50 }).catch(refused);
  const { path } = filters;
  return projectPage(
    c,
    project,
    { tab: "Activity", status: page instanceof Refusal ? page.status : undefined },
    <>
      <p class="muted">Every change to the saved files can be undone. Changes are kept for {KEPT_FOR}.</p>
      <form class="row" role="search" action={projectUrl(project, "activity")}>
        <Field label="File or folder" name="path" value={path} placeholder="All" />
        <Button>Show</Button>
      </form>
      {page instanceof Refusal ? (
        <Notice tone="danger">{page.failure.message}</Notice>
      ) : (
        <div class="records stack">
          <Table
            caption="Changes to the saved files"
            headings={["Files", "Who", "Through", "Time", ""]}
            empty={path ? "No kept change has touched this path." : "No changes are kept."}
          >
            {page.changes.map((change) => (
              <Row c={c} project={project} change={change} path={path} />
            ))}
          </Table>
          <NextPage c={c} cursor={page.nextCursor} />
          {page.expiredUntil && !page.nextCursor && (
            <p class="muted">
              Changes up to <Time value={page.expiredUntil} /> are not kept.
            </p>
          )}
        </div>
      )}
      {project.role === "owner" && <Clear c={c} project={project} shown={latest} />}
    </>,
  );
}

export const activityPages = pageWithForms("/activity", showActivity, [clear]);
