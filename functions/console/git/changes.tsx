import { counted } from "../../../shared/base/text.ts";
import { type EdgeContext, originOf } from "../../../shared/edge/http/edge.ts";
import { showUncommitted } from "../../internal/uncommitted.ts";
import { Button, Card, Empty, Fact, LinkButton, Notice, Secret, TextArea } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { pageWithForms } from "../ui/form-page.tsx";
import { pageQuery, returnedForms } from "../ui/form-state.ts";
import { FormCard } from "../ui/forms.tsx";
import { projectOf, projectPage, runIn } from "../ui/project.tsx";
import {
  type ChangesProps,
  COMMIT_FORM,
  Conflicts,
  Entries,
  entriesOn,
  Ignored,
  mayEdit,
  type Side,
  SIDES,
} from "./changed-files.tsx";
import {
  abortMerge,
  commit,
  discard,
  stage,
  stageAll,
  undoDiscard,
  unstage,
  unstageAll,
} from "./changes-forms.tsx";
import { conflictPage } from "./conflict.tsx";
import { diffOf } from "./diff.tsx";
import { CommitLink, urlWith } from "./parts.tsx";

function Branch({ c, project, status: { branch, head, upstream, ahead, behind } }: ChangesProps) {
  return (
    <Card title={`On ${branch}`}>
      <dl>
        <Fact label="Last commit">{head ? <CommitLink project={project} commit={head} /> : "None yet"}</Fact>
        {upstream && (
          <Fact label="Upstream">
            {counted(ahead, "commit")} ahead of {upstream} and {behind} behind, as last fetched
          </Fact>
        )}
        <Fact label="Clone URL">
          <Secret>{`${originOf(c)}/git/${project.projectId}`}</Secret>
          <p class="hint">
            Give any user name, and a token from <a href="/console/devices">Devices</a> as the password.
          </p>
        </Fact>
      </dl>
    </Card>
  );
}

function Merge({ c, project, status: { merging, conflicts, staged } }: ChangesProps) {
  if (!merging) return null;
  return (
    <Notice tone="warning">
      <div class="toolbar">
        <p>
          A merge of <CommitLink project={project} commit={merging} /> is under way.{" "}
          {conflicts.total > 0
            ? `Resolve the conflicts in ${counted(conflicts.total, "file")}, then commit.`
            : "No conflict is left. Commit to finish it."}
        </p>
        {mayEdit(project) && (
          <abortMerge.Button c={c} project={project} form={COMMIT_FORM} shown={staged} variant="danger">
            Abort the merge
          </abortMerge.Button>
        )}
      </div>
    </Notice>
  );
}

function Discarded({ c, project }: ChangesProps) {
  const changeId = pageQuery(c, "done");
  if (!changeId || !mayEdit(project)) return null;
  return (
    <Notice tone="success">
      <div class="toolbar">
        <p>Discarded. You can also undo that later, under Activity.</p>
        <undoDiscard.Button c={c} project={project} form={COMMIT_FORM} about={{ changeId }}>
          Undo
        </undoDiscard.Button>
      </div>
    </Notice>
  );
}

function CommitForm({ c, project, status: { total, merging, branch, staged } }: ChangesProps) {
  const place = { c, project, id: COMMIT_FORM, shown: staged };
  // With nothing to commit, the other buttons still need their form.
  if (total === 0 && !merging && !returnedForms.get(c)?.typed.get("message"))
    return <commit.Form {...place} />;
  return (
    <FormCard
      name="commit"
      title="Commit"
      description="Records what is staged, under your name. It pushes nothing."
    >
      <commit.Form {...place}>
        <TextArea label="Message" name="message" rows={3} required>
          {merging && `Merge ${merging.slice(0, 10)} into ${branch}`}
        </TextArea>
        <Button>Commit</Button>
      </commit.Form>
    </FormCard>
  );
}

function Paging({ c, project, status: { entries, total, nextOffset } }: ChangesProps) {
  if (total === entries.length) return null;
  return (
    <div class="actions">
      {c.req.query("offset") && <LinkButton href={c.req.path}>First page</LinkButton>}
      {nextOffset !== null && (
        <LinkButton rel="next" href={urlWith(project, "changes", { offset: `${nextOffset}` })}>
          Next page
        </LinkButton>
      )}
      <span class="muted">
        {entries.length} of {counted(total, "changed file")}. A commit takes the staged ones of every page.
      </span>
    </div>
  );
}

async function showChanges(c: EdgeContext) {
  const project = await projectOf(c);
  const status = await runIn(c, project, showUncommitted, queryOf(c, "offset"));
  const props = { c, project, status };
  async function differences(side: Side) {
    const paths = entriesOn(side, status).map(({ path }) => path);
    const diff = await diffOf(c, project, SIDES[side].patch, paths);
    return diff && [<h2>Differences: {SIDES[side].title.toLowerCase()}</h2>, diff];
  }
  return projectPage(
    c,
    project,
    { tab: "Changes" },
    <>
      <Discarded {...props} />
      <Merge {...props} />
      <Branch {...props} />
      {status.total === 0 && !status.merging && <Empty>There are no uncommitted changes.</Empty>}
      <Conflicts {...props} />
      <Entries {...props} side="index" />
      <Entries {...props} side="worktree" />
      <Paging {...props} />
      {mayEdit(project) && <CommitForm {...props} />}
      <Ignored {...props} />
      {await differences("index")}
      {await differences("worktree")}
    </>,
  );
}

async function showDiff(c: EdgeContext) {
  const project = await projectOf(c);
  const { path = ".", side } = queryOf(c, "path", "side");
  const { title, patch } = SIDES[side === "index" ? side : "worktree"];
  const content = [<h2>{title}</h2>, await diffOf(c, project, patch, [path])];
  return projectPage(c, project, { tab: "Changes", title: path }, content);
}

const FORMS = [stage, unstage, stageAll, unstageAll, discard, undoDiscard, commit, abortMerge];

export const gitChangesPages = pageWithForms("/changes", showChanges, FORMS)
  .get("/changes/diff", showDiff)
  .route("/", conflictPage);
