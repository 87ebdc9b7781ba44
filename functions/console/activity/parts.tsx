import type { z } from "zod";
import type { listedChange } from "../../../shared/changes/list.ts";
import { urlWith } from "../git/parts.tsx";
import { Button, Form } from "../ui/components.tsx";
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

interface UndoProps extends PageProps {
  change: Change;
  /** Only the part of the change under this path. */
  path?: string;
  variant?: "plain";
}

export function UndoButton({ c, project, change, path, variant }: UndoProps) {
  if (project.role === "viewer" || change.tooLargeToUndo) return null;
  return (
    <Form c={c} action={changeUrl(project, change.changeId, path ? { path } : undefined)}>
      {/* A double click or a resend then gets the first outcome. */}
      <input type="hidden" name="operationId" value={crypto.randomUUID()} />
      <Button variant={variant}>{path ? "Undo this part" : "Undo"}</Button>
    </Form>
  );
}
