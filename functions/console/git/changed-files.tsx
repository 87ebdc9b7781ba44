// The lists of the Changes page. Their buttons belong to the commit form, so that its message stays.
import type { Child } from "hono/jsx";
import { counted } from "../../../shared/base/text.ts";
import type { Uncommitted } from "../../../shared/git/uncommitted.ts";
import { Badge, LinkButton } from "../ui/components.tsx";
import { fileUrl, type PageProps, type Project } from "../ui/project.tsx";
import { Table } from "../ui/table.tsx";
import { discard, stage, stageAll, unstage, unstageAll } from "./changes-forms.tsx";
import { FileState, urlWith } from "./parts.tsx";

export type ChangesProps = PageProps & { status: Uncommitted };

export const COMMIT_FORM = "commit-form";

export const SIDES = {
  index: { title: "Staged", verb: "Unstage", one: unstage, all: unstageAll, patch: { staged: true } },
  worktree: { title: "Not staged", verb: "Stage", one: stage, all: stageAll, patch: {} },
};
export type Side = keyof typeof SIDES;

export const mayEdit = ({ role }: Project) => role === "editor" || role === "owner";

export const entriesOn = (side: Side, { entries }: Uncommitted) =>
  entries.filter((entry) => entry[side] && entry[side] !== "conflicted");

function List({
  title,
  button,
  note,
  children,
}: {
  title: string;
  button?: Child;
  note?: Child;
  children: Child;
}) {
  return (
    <section class="listing changed stack">
      <div class="toolbar">
        <h2>{title}</h2>
        {button}
      </div>
      {note && <p class="muted">{note}</p>}
      <Table caption={title} headings={["File", ""]}>
        {children}
      </Table>
    </section>
  );
}

const Row = (props: { href: string; path: string; badge: Child; children: Child }) => (
  <tr>
    <td>
      <a href={props.href}>{props.path}</a> {props.badge}
    </td>
    <td>
      <div class="actions">{props.children}</div>
    </td>
  </tr>
);

export function Conflicts({ project, status: { conflicts } }: ChangesProps) {
  const { files, total } = conflicts;
  if (total === 0) return null;
  const verb = mayEdit(project) ? "Resolve" : "Show";
  return (
    <List
      title="Conflicts"
      note={total > files.length && `The first ${files.length} of ${counted(total, "file")}.`}
    >
      {files.map(({ path }) => {
        const href = urlWith(project, "changes/conflict", { path });
        return (
          <Row href={href} path={path} badge={<FileState state="conflicted" />}>
            <LinkButton href={href} aria-label={`${verb} ${path}`}>
              {verb}
            </LinkButton>
          </Row>
        );
      })}
    </List>
  );
}

export function Entries({ c, project, status, side }: ChangesProps & { side: Side }) {
  const { title, verb, one, all } = SIDES[side];
  const entries = entriesOn(side, status);
  if (entries.length === 0) return null;
  const place = { c, project, form: COMMIT_FORM };
  // Staging or unstaging all would also mark every conflict as resolved.
  const button = mayEdit(project) && status.conflicts.total === 0 && (
    <all.Button {...place} shown={side === "index" ? status.staged : status.unstaged}>
      {verb} all
    </all.Button>
  );
  return (
    <List title={title} button={button}>
      {entries.map(({ path, shown, worktree, [side]: state }) => (
        <Row
          href={urlWith(project, "changes/diff", { path, side })}
          path={path}
          badge={state && <FileState state={state} />}
        >
          {mayEdit(project) && (
            <>
              <one.Button {...place} about={{ path }} shown={shown} aria-label={`${verb} ${path}`}>
                {verb}
              </one.Button>
              <discard.Button
                {...place}
                about={side === "index" ? { path, staged: "true", editedSince: worktree ?? "" } : { path }}
                shown={shown}
                variant="danger"
                aria-label={`Discard ${side === "index" ? "staged " : ""}${path}`}
              >
                Discard
              </discard.Button>
            </>
          )}
        </Row>
      ))}
    </List>
  );
}

export function Ignored({ c, project, status: { ignored } }: ChangesProps) {
  const { files, total } = ignored;
  if (total === 0) return null;
  const some =
    total > files.length ? ` These are the newest ${files.length} of ${counted(total, "file")}.` : "";
  return (
    <List
      title="Ignored"
      note={`New files that a .gitignore matches. No commit takes them, but jobs can read them.${some}`}
    >
      {files.map(({ path, shown }) => (
        <Row href={fileUrl(project, path)} path={path} badge={<Badge>ignored</Badge>}>
          {mayEdit(project) && (
            <discard.Button
              c={c}
              project={project}
              form={COMMIT_FORM}
              about={{ path }}
              shown={shown}
              variant="danger"
              aria-label={`Discard ${path}`}
            >
              Discard
            </discard.Button>
          )}
        </Row>
      ))}
    </List>
  );
}
