// What the two consent pages, OAuth's and Slack's, share.
import type { Child } from "hono/jsx";
import { Button, Select } from "./components.tsx";

type Choice = { projectId: string; name: string; slug: string };

/** Lets a person pin the connection to one of their projects. */
export function ProjectChoice({ projects, value }: { projects: Choice[]; value?: string }) {
  const options = [
    { value: "", label: "All that I can use" },
    ...projects.map(({ projectId, name, slug }) => ({ value: projectId, label: `Only ${name} (${slug})` })),
  ];
  return <Select label="Projects" name="projectId" value={value} options={options} />;
}

/** The end of a consent form. `client` names who asks for access, at the start of a sentence. */
export const AllowOrDeny = ({ client, deny }: { client: string; deny?: Child }) => (
  <>
    <p class="muted">
      {client} never gets more than your own role allows, nor the content of a project under NDA protection.
      You can end its access under Devices.
    </p>
    <div class="actions">
      <Button name="decision" value="allow">
        Allow
      </Button>
      {deny ?? (
        <Button variant="plain" name="decision" value="deny">
          Deny
        </Button>
      )}
    </div>
  </>
);
