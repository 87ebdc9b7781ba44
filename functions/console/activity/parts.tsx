import type { z } from "zod";
import type { listedChange } from "../../../shared/changes/list.ts";
import { undoChange } from "../../tools/files.ts";
import { urlWith } from "../git/parts.tsx";
import { Button } from "../ui/components.tsx";
import { defineForm, ownAddress } from "../ui/define-form.tsx";
import { type PageProps, type Project, projectUrl } from "../ui/project.tsx";

export type Change = z.output<typeof listedChange>;

export const changeUrl = (project: Project, changeId: string, query?: Record<string, string>): string =>
  query ? urlWith(project, `activity/${changeId}`, query) : projectUrl(project, `activity/${changeId}`);

/** A terminal's change has no name until someone has typed in its runtime. */
export const nameOf = ({ user }: Change): string => user.name || "Unknown";

export const Through = ({ via, tool }: Change) => (
  <>
    {via} · <code>{tool}</code>
  </>
);

/** It is sent to the change's own page, whose address says what to undo. */
export const undoForm = defineForm({
  name: "activity.undo",
  action: undoChange,
  undoable: true,
  args({ c }) {
    const path = c.req.query("path");
    return { changeId: c.req.param("changeId"), ...(path && { paths: [path] }) };
  },
  done: ({ changeId }, sent) =>
    changeId ? projectUrl(sent, `activity/${changeId}?done=undo`) : ownAddress(sent.c),
});

interface UndoProps extends PageProps {
  change: Change;
  /** Only the part of the change under this path. */
  path?: string;
  variant?: "plain";
}

export function UndoButton({ c, project, change, path, variant }: UndoProps) {
  if (project.role === "viewer" || change.tooLargeToUndo) return null;
  return (
    <undoForm.Form
      c={c}
      project={project}
      at={changeUrl(project, change.changeId, path ? { path } : undefined)}
    >
      <Button variant={variant}>{path ? "Undo this part" : "Undo"}</Button>
    </undoForm.Form>
  );
}
