// Where the console shows a project, for its own pages and for links from outside.

/** A long file is shown in parts, since a browser stalls on some hundred thousand lines. */
export const LINES_PER_PART = 5000;

type ProjectRef = { projectId: string };

export const projectUrl = ({ projectId }: ProjectRef, rest: string) =>
  `/console/projects/${projectId}/${rest}`;

/** By its ID, since a later draft may take its name. */
export const draftUrl = (project: ProjectRef, { id }: { id: number }) => projectUrl(project, `drafts/${id}`);

export const encodePath = (path: string) => path.split("/").map(encodeURIComponent).join("/");

export function fileUrl(project: ProjectRef, path: string, line?: number): string {
  const url = projectUrl(project, path ? `files/${encodePath(path)}` : "files");
  if (line === undefined) return url;
  return `${url}${line > LINES_PER_PART ? `?part=${Math.ceil(line / LINES_PER_PART)}` : ""}#L${line}`;
}
