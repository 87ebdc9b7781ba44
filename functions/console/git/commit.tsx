import { counted } from "../../../shared/base/text.ts";
import { showCommit } from "../../tools/git.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Card, Fact, Time } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { projectOf, projectPage, runIn } from "../ui/project.tsx";
import { NextPage, Table } from "../ui/table.tsx";
import { diffOf } from "./diff.tsx";
import { CommitLink, commitUrl, FileState, urlWith } from "./parts.tsx";

export const commitPages = consoleHandler().get("/history/commits/:commit", async (c) => {
  const project = await projectOf(c);
  const { path, ...position } = queryOf(c, "path", "offset", "bodyOffset");
  const shown = await runIn(c, project, showCommit, { commit: c.req.param("commit"), ...position });
  const { commit, parents, files, body, nextBodyOffset } = shown;
  const title = shown.subject || "(no message)";
  const changed = counted(shown.totalFiles, "changed file");
  return projectPage(
    c,
    project,
    { tab: "History", title },
    <>
      <Card title={title}>
        {body && <p class="message prose">{body}</p>}
        {nextBodyOffset !== null && (
          <a href={urlWith(project, `history/commits/${commit}`, { bodyOffset: `${nextBodyOffset}` })}>
            More of the message
          </a>
        )}
        <dl>
          <Fact label="Author">{shown.author}</Fact>
          <Fact label="Time">
            <Time value={shown.time} />
          </Fact>
          <Fact label="Commit">
            <code>{commit}</code>
          </Fact>
          <dt>{parents.length > 1 ? "Parents" : "Parent"}</dt>
          <dd class="actions">
            {parents.length === 0 && "None"}
            {parents.map((parent) => (
              <CommitLink project={project} commit={parent} />
            ))}
          </dd>
        </dl>
      </Card>
      {path ? (
        <p>
          Only {path} is shown. <a href={commitUrl(project, commit)}>Show the whole commit</a>
        </p>
      ) : (
        <div class="listing stack">
          <h2>{parents.length > 1 ? `${changed}, against the first parent` : changed}</h2>
          {files.length > 0 && (
            <Table caption="Changed files" headings={["File", "Change"]}>
              {files.map((file) => (
                <tr>
                  <td>
                    <a href={commitUrl(project, commit, file.path)}>{file.path}</a>
                  </td>
                  <td>
                    <FileState state={file.status} />
                  </td>
                </tr>
              ))}
            </Table>
          )}
          <NextPage c={c} cursor={shown.nextOffset?.toString()} name="offset" />
        </div>
      )}
      {await diffOf(c, project, { commit }, path ? [path] : files.map((file) => file.path))}
    </>,
  );
});
