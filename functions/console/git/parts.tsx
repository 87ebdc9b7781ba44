import { Badge, type Tone } from "../ui/components.tsx";
import { type Project, projectUrl } from "../ui/project.tsx";

const TONES: Record<string, Tone> = {
  added: "success",
  modified: "info",
  renamed: "info",
  deleted: "danger",
  conflicted: "warning",
};

export const FileState = ({ state }: { state: string }) => <Badge tone={TONES[state]}>{state}</Badge>;

export function urlWith(project: Project, rest: string, query: Record<string, string>): string {
  return `${projectUrl(project, rest)}?${new URLSearchParams(query).toString()}`;
}

export const commitUrl = (project: Project, commit: string, path?: string): string =>
  path
    ? urlWith(project, `history/commits/${commit}`, { path })
    : projectUrl(project, `history/commits/${commit}`);

export const CommitLink = ({ project, commit }: { project: Project; commit: string }) => (
  <a href={commitUrl(project, commit)}>
    <code>{commit.slice(0, 10)}</code>
  </a>
);
