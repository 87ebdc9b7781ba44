import type { z } from "zod";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { getHistory, getRefs } from "../../tools/git.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Badge, Button, Empty, Field, NextPage, Notice, Table, Time } from "../ui/components.tsx";
import { Refusal, refused } from "../ui/forms.tsx";
import { filtersOf, type Project, projectOf, projectPage, projectUrl, runIn } from "../ui/project.tsx";
import { CommitLink, commitUrl, urlWith } from "./parts.tsx";

const PREFIXES = { branch: "refs/heads/", tag: "refs/tags/", remote: "refs/remotes/" };

function Commits(props: {
  c: EdgeContext;
  project: Project;
  history: z.output<typeof getHistory.output>;
  path?: string;
}) {
  const { c, project, history, path } = props;
  const last = history.commits.at(-1);
  if (!last) {
    return (
      <Empty>
        {path ? "No commit has changed this path." : "There are no commits here yet."} Uncommitted work is
        under <a href={projectUrl(project, "changes")}>Changes</a>.
      </Empty>
    );
  }
  return (
    <div class="records stack">
      <Table caption="Commits" headings={["Subject", "Author", "Time", "Commit"]}>
        {history.commits.map(({ commit, subject, author, time }) => (
          <tr>
            <td class="prose">
              <a href={commitUrl(project, commit, path)}>{subject || "(no message)"}</a>
            </td>
            <td class="muted author">{author.replace(/ <[^<]*>$/, "")}</td>
            <td class="muted">
              <Time value={time} />
            </td>
            <td class="muted">
              <code>{commit.slice(0, 10)}</code>
            </td>
          </tr>
        ))}
      </Table>
      <NextPage c={c} cursor={history.nextOffset?.toString()} name="offset" />
      {history.truncated && (
        <a class="button" href={urlWith(project, "history", { ref: last.commit, path: path ?? "" })}>
          Older commits
        </a>
      )}
    </div>
  );
}

async function showHistory(c: EdgeContext) {
  const project = await projectOf(c);
  const filters = filtersOf(c, "ref", "path", "offset");
  const history = await runIn(c, project, getHistory, filters).catch(refused);
  const explained = ({ failure }: Refusal) =>
    failure.code === "NOT_FOUND"
      ? "There is no such branch, tag or commit. Choose one under Branches and tags, or give all 40 digits of a hash."
      : failure.message;
  return projectPage(
    c,
    project,
    { tab: "History", status: history instanceof Refusal ? history.status : 200 },
    <>
      <form class="row" role="search" action={projectUrl(project, "history")}>
        <Field
          label="Branch, tag or commit"
          name="ref"
          value={filters.ref}
          placeholder="The current branch"
        />
        <Field label="File or folder" name="path" value={filters.path} placeholder="All" />
        <Button>Show</Button>
        <a class="button" href={projectUrl(project, "history/refs")}>
          Branches and tags
        </a>
      </form>
      {history instanceof Refusal ? (
        <Notice tone="danger">{explained(history)}</Notice>
      ) : (
        <Commits c={c} project={project} history={history} path={filters.path} />
      )}
    </>,
  );
}

async function showRefs(c: EdgeContext) {
  const project = await projectOf(c);
  const { refs, nextOffset } = await runIn(c, project, getRefs, filtersOf(c, "offset"));
  const title = "Branches and tags";
  return projectPage(
    c,
    project,
    { tab: "History", title },
    <div class="listing stack">
      <h2>{title}</h2>
      {refs.length === 0 ? (
        <Empty>The first commit makes the first branch.</Empty>
      ) : (
        <Table caption={title} headings={["Name", "Commit"]}>
          {refs.map(({ name, type, commit }) => (
            <tr>
              <td>
                {/* By its full name, since a branch and a tag can share the short one. */}
                <a href={urlWith(project, "history", { ref: PREFIXES[type] + name })}>{name}</a>{" "}
                <Badge tone={type === "branch" ? "info" : "neutral"}>{type}</Badge>
              </td>
              <td>
                <CommitLink project={project} commit={commit} />
              </td>
            </tr>
          ))}
        </Table>
      )}
      <NextPage c={c} cursor={nextOffset?.toString()} name="offset" />
    </div>,
  );
}

export const historyPages = consoleHandler().get("/history", showHistory).get("/history/refs", showRefs);
