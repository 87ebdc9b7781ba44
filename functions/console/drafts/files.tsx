// A draft's files: their list, and each one's diff with its comments.
import type { Child } from "hono/jsx";
import { counted } from "../../../shared/base/text.ts";
import { linesIn } from "../../../shared/coverage/lines.ts";
import { lineSide, MAX_COMMENT_LENGTH } from "../../../shared/drafts/review/notes.ts";
import { FileState } from "../git/parts.tsx";
import { Button, Empty, LinkButton, TextArea } from "../ui/components.tsx";
import { Table } from "../ui/table.tsx";
import { FileDiff, type Side } from "../views/diff.tsx";
import { Affects, Counts } from "../views/draft-marks.tsx";
import { parsePatch } from "../views/parse-patch.ts";
import { visible } from "../views/visible.tsx";
import { contentOf, fileAnchor, lineCommentForm } from "./forms.tsx";
import { mayAct, type Review, type ReviewProps, reviewUrl } from "./parts.tsx";
import { Remark } from "./timeline.tsx";

type File = Review["files"][number];

function LineComment({
  path,
  side,
  line,
  ...props
}: ReviewProps & { path: string; side: Side; line: number }) {
  const {
    c,
    project,
    review: { draft },
  } = props;
  const about = { draft: draft.name, path, side, line: String(line) };
  return (
    <lineCommentForm.Form c={c} project={project} about={about} shown={contentOf(draft)} id="line-comment">
      <TextArea
        label={`Comment on line ${line}`}
        name="text"
        rows={3}
        maxlength={MAX_COMMENT_LENGTH}
        required
        autofocus
      />
      <div class="actions">
        <Button>Add comment</Button>
        <LinkButton href={reviewUrl(props, {}, fileAnchor(path))}>Cancel</LinkButton>
      </div>
    </lineCommentForm.Form>
  );
}

function Diff({ file, ...props }: ReviewProps & { file: File }) {
  const { c, review } = props;
  const { path, note, isCut } = file;
  const [patch] = parsePatch(file.patch);
  if (!patch) return null;
  const mayComment = mayAct(props) && review.isOpenToComments;
  const below = review.notes.flatMap(
    ({ side, line, ...rest }): { side: Side; line: number; content: Child }[] =>
      rest.path === path && !rest.changed && side && line
        ? [{ side, line, content: <Remark note={rest} /> }]
        : [],
  );
  const [side, line] = [lineSide.safeParse(c.req.query("side")).data, Number(c.req.query("line"))];
  if (mayComment && c.req.query("on") === path && side && Number.isInteger(line))
    below.push({ side, line, content: <LineComment {...props} path={path} side={side} line={line} /> });
  const commentUrl = (at: Side, number: number) =>
    reviewUrl(props, { on: path, side: at, line: String(number) }, "line-comment");
  const alone = c.req.query("path") ? undefined : reviewUrl(props, { path, from: "" }, "files");
  const marks = review.unreached
    .filter((range) => range.path === path)
    .flatMap((range) => Array.from(linesIn([range]), (number) => [number, range.state] as const));
  const cut = isCut && (
    <>
      <strong>Not all of its changes are shown here.</strong>{" "}
      {alone ? (
        <a href={alone}>Open this file alone</a>
      ) : (
        "Read them with drafts.review, or fetch the draft with Git."
      )}
    </>
  );
  return (
    <FileDiff
      file={patch}
      id={fileAnchor(path)}
      details={[<Affects {...file} />, <Counts {...file} />]}
      note={
        (note ?? cut) && (
          <>
            {note} {cut}
          </>
        )
      }
      sideBySide={c.req.query("view") === "split"}
      below={below}
      marks={new Map(marks)}
      commentUrl={mayComment ? commentUrl : undefined}
      wholeUrl={alone}
    />
  );
}

export function Files(props: ReviewProps) {
  const { c, review } = props;
  const { files, totalFiles, nextFrom } = review;
  const { view = "", path, from = "0" } = c.req.query();
  const sum = (count: "added" | "removed") => files.reduce((all, file) => all + (file[count] ?? 0), 0);
  const layout = (name: string, label: string) => (
    <a href={reviewUrl(props, { view: name }, "files")} aria-current={name === view ? "true" : undefined}>
      {label}
    </a>
  );
  const part = path
    ? "Only one is shown."
    : `Shown here: ${Number(from) + 1} to ${Number(from) + files.length}.`;
  return (
    <section class="stack" id="files">
      <div class="toolbar">
        <div class="actions">
          <h2>{counted(totalFiles, "changed file")}</h2>
          {files.length < totalFiles && <span>{part}</span>}
          <Counts added={sum("added")} removed={sum("removed")} />
          {(path || from !== "0") && (
            <a href={reviewUrl(props, { path: "", from: "" }, "files")}>Back to all files</a>
          )}
        </div>
        <nav class="switch" aria-label="Layout of the diff">
          {layout("", "Unified")}
          {layout("split", "Side by side")}
        </nav>
      </div>
      {files.length === 0 && <Empty>There is no change to show.</Empty>}
      {files.length > 1 && (
        <div class="listing">
          <Table caption="Changed files" headings={["File", "Change", "Lines"]}>
            {files.map((file) => (
              <tr>
                <td>
                  <a href={`#${fileAnchor(file.path)}`}>{visible(file.path)}</a> <Affects {...file} />
                </td>
                <td>
                  <FileState state={file.status} />
                </td>
                <td>
                  <Counts {...file} />
                </td>
              </tr>
            ))}
          </Table>
        </div>
      )}
      {mayAct(props) && review.isOpenToComments && files.length > 0 && (
        <p class="hint">Choose a line's number to comment on it.</p>
      )}
      {files.map((file) => (
        <Diff {...props} file={file} />
      ))}
      {nextFrom !== null && (
        <LinkButton rel="next" href={reviewUrl(props, { from: String(nextFrom) }, "files")}>
          Next files
        </LinkButton>
      )}
    </section>
  );
}
