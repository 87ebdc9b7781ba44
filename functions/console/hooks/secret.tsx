import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import type { Signature } from "../../../shared/hooks/inbound/settings.ts";
import { Card, Notice, Secret } from "../ui/components.tsx";
import { type Project, projectPage, projectUrl } from "../ui/project.tsx";

export const SENDER_ADVICE: Record<Signature, string> = {
  github: "Add a webhook for push events in the repository's settings, with this payload URL and secret.",
  gitlab: "Add a webhook for push events in the project's settings, with this URL and secret token.",
  standard: "Have the sender post to this URL and sign with this secret. GitLab takes it as a signing token.",
};

interface NewSecret {
  title: string;
  advice: string;
  url?: string;
  secret: string;
}

export function showSecret(c: EdgeContext, project: Project, { title, advice, url, secret }: NewSecret) {
  return projectPage(
    c,
    project,
    { tab: "Hooks", title },
    <Card title={title} description={advice}>
      {url && (
        <div>
          <strong>URL</strong>
          <Secret>{url}</Secret>
        </div>
      )}
      <div>
        <strong>Secret</strong>
        <Secret>{secret}</Secret>
      </div>
      <Notice tone="warning">Copy the secret now. Bondpad does not show it again.</Notice>
      <a class="button primary" href={projectUrl(project, "hooks")}>
        Done
      </a>
    </Card>,
  );
}
