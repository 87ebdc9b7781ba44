import type { z } from "zod";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { getHistory, getRefs } from "../../tools/git.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Badge, Button, Empty, Field, LinkButton, Notice } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { Refusal, refused } from "../ui/forms.tsx";
import { type PageProps, projectOf, projectPage, projectUrl, runIn } from "../ui/project.tsx";
import { NextPage, Table, TimeCell } from "../ui/table.tsx";
import { CommitLink, commitUrl, urlWith } from "./parts.tsx";

const PREFIXES = { branch: "refs/heads/", tag: "refs/tags/", remote: "refs/remotes/" };

type History = z.output<typeof getHistory.output>;

function Commits({ c, project, history, path }: PageProps & { history: History; path?: string }) {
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
            <TimeCell value={time} />
            <td class="muted">
              <code>{commit.slice(0, 10)}</code>
            </td>
          </tr>
        ))}
      </Table>
      <NextPage c={c} cursor={history.nextOffset?.toString()} name="offset" />
      {history.truncated && (
        <LinkButton href={urlWith(project, "history", { ref: last.commit, path: path ?? "" })}>
          Older commits
        </LinkButton>
      )}
    </div>
  );
}

async function showHistory(c: EdgeContext) {
  const project = await projectOf(c);
  const filters = queryOf(c, "ref", "path", "offset");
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
        <LinkButton href={projectUrl(project, "history/refs")}>Branches and tags</LinkButton>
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
  const { refs, nextOffset } = await runIn(c, project, getRefs, queryOf(c, "offset"));
  const title = "Branches and tags";
  return projectPage(
    c,
    project,
    { tab: "History", title },
    <div class="listing stack">
      <h2>{title}</h2>
      <Table caption={title} headings={["Name", "Commit"]} empty="The first commit makes the first branch.">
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
      <NextPage c={c} cursor={nextOffset?.toString()} name="offset" />
    </div>,
  );
}

export const historyPages = consoleHandler().get("/history", showHistory).get("/history/refs", showRefs);
