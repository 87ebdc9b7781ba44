import type { z } from "zod";
import { CallError } from "../../../shared/base/errors.ts";
import { counted } from "../../../shared/base/text.ts";
import { type EdgeContext, originOf } from "../../../shared/edge/http/edge.ts";
import { commitStaged, getStatus, stagePaths, unstagePaths } from "../../tools/git.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Button, Card, Empty, Fact, Form, LinkButton, Notice, Secret, TextArea } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { type Fields, FormCard, handleForm, type Refusal, typedIn } from "../ui/forms.tsx";
import { type PageProps, type Project, projectOf, projectPage, projectUrl, runIn } from "../ui/project.tsx";
import { Table } from "../ui/table.tsx";
import { diffOf } from "./diff.tsx";
import { CommitLink, commitUrl, FileState, urlWith } from "./parts.tsx";

type Status = z.output<typeof getStatus.output>;
type Props = PageProps & { status: Status };

const SIDES = {
  index: { title: "Staged", form: "unstage", verb: "Unstage", patch: { staged: true } },
  worktree: { title: "Not staged", form: "stage", verb: "Stage", patch: {} },
};
type Side = keyof typeof SIDES;

const mayEdit = ({ role }: Project) => role === "editor" || role === "owner";

/** A conflict is listed once, where staging resolves it. */
const entriesOn = (side: Side, { entries }: Status) =>
  entries.filter((entry) => entry[side] && (side === "worktree" || entry.index !== "conflicted"));

function Branch({ c, project, status: { branch, head, upstream, ahead, behind, merging } }: Props) {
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
      {merging && (
        <Notice tone="warning">
          A merge of <CommitLink project={project} commit={merging} /> is under way. Stage each conflicted
          file once it is mended, then commit.
        </Notice>
      )}
    </Card>
  );
}

function Entries({ c, project, status, side }: Props & { side: Side }) {
  const { title, form, verb } = SIDES[side];
  const entries = entriesOn(side, status);
  if (entries.length === 0) return null;
  const button = (path: string, text: string, label?: string) =>
    mayEdit(project) && (
      <Form c={c} action={projectUrl(project, `changes/${form}`)}>
        <Button variant="plain" name="path" value={path} aria-label={label}>
          {text}
        </Button>
      </Form>
    );
  return (
    <section class="listing stack">
      <div class="toolbar">
        <h2>{title}</h2>
        {button(".", `${verb} all`)}
      </div>
      <Table caption={title} headings={["File", ""]}>
        {entries.map(({ path, [side]: state }) => (
          <tr>
            <td>
              <a href={urlWith(project, "changes/diff", { path, side })}>{path}</a>{" "}
              {state && <FileState state={state} />}
            </td>
            <td>{button(path, verb, `${verb} ${path}`)}</td>
          </tr>
        ))}
      </Table>
    </section>
  );
}

function CommitForm({ c, project, status, refusal }: Props & { refusal?: Refusal }) {
  return (
    <FormCard
      name="commit"
      title="Commit"
      description="Records what is staged, under your name. It pushes nothing."
      refusal={refusal}
    >
      <Form c={c} action={projectUrl(project, "changes/commit#commit")}>
        <input type="hidden" name="head" value={status.head ?? ""} />
        <TextArea label="Message" name="message" rows={3} required>
          {typedIn("commit", refusal)?.message}
        </TextArea>
        <Button>Commit</Button>
      </Form>
    </FormCard>
  );
}

async function showChanges(c: EdgeContext, refusal?: Refusal) {
  const project = await projectOf(c);
  const status = await runIn(c, project, getStatus, queryOf(c, "offset"));
  const props = { c, project, status };
  async function differences(side: Side) {
    const paths = entriesOn(side, status).map(({ path }) => path);
    const diff = await diffOf(c, project, SIDES[side].patch, paths);
    return diff && [<h2>Differences: {SIDES[side].title.toLowerCase()}</h2>, diff];
  }
  const mayCommit = status.total > 0 || status.merging !== null || refusal?.form === "commit";
  return projectPage(
    c,
    project,
    { tab: "Changes", status: refusal?.status },
    <>
      {refusal && refusal.form !== "commit" && <Notice tone="danger">{refusal.failure.message}</Notice>}
      <Branch {...props} />
      {status.total === 0 && <Empty>There are no uncommitted changes.</Empty>}
      <Entries {...props} side="index" />
      <Entries {...props} side="worktree" />
      {status.total > status.entries.length && (
        <div class="actions">
          {status.nextOffset !== null && (
            <LinkButton rel="next" href={urlWith(project, "changes", { offset: `${status.nextOffset}` })}>
              Next page
            </LinkButton>
          )}
          <span class="muted">
            {status.entries.length} of {counted(status.total, "changed file")}. A commit takes the staged ones
            of every page.
          </span>
        </div>
      )}
      {mayEdit(project) && mayCommit && <CommitForm {...props} refusal={refusal} />}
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

/** The tool's own messages name other tools, which a page does not have. */
const REFUSALS = new Map<unknown, string>([
  ["head_moved", "The branch has a new commit. Review the changes, then commit again."],
  ["nothing_staged", "Nothing is staged. Stage a change, then commit."],
  ["unresolved_conflicts", "Some files have conflicts. Mend and stage each, then commit."],
]);

function reworded(error: unknown): never {
  const message = error instanceof CallError && REFUSALS.get(error.failure.details?.reason);
  throw message ? new CallError("GIT_CONFLICT", message) : error;
}

const posted =
  (form: string, handle: (c: EdgeContext, project: Project, fields: Fields) => Promise<string>) =>
  (c: EdgeContext) =>
    handleForm(c, form, async (fields) => handle(c, await projectOf(c), fields), showChanges);

const staging = (form: string, tool: typeof stagePaths | typeof unstagePaths) =>
  posted(form, async (c, project, { path }) => {
    await runIn(c, project, tool, { paths: [path] });
    return projectUrl(project, "changes");
  });

export const gitChangesPages = consoleHandler()
  .get("/changes", (c) => showChanges(c))
  .get("/changes/diff", showDiff)
  // A refused form leaves its own address in the browser.
  .get("/changes/:form", (c) => c.redirect("../changes"))
  .post("/changes/stage", staging("stage", stagePaths))
  .post("/changes/unstage", staging("unstage", unstagePaths))
  .post(
    "/changes/commit",
    posted("commit", async (c, project, { message = "", head }) => {
      // A browser sends every line break as CRLF.
      const request = { message: message.replaceAll("\r\n", "\n"), expectedHead: head || null };
      return commitUrl(project, (await runIn(c, project, commitStaged, request).catch(reworded)).commit);
    }),
  );
