// One account's tokens, connections and sessions, as its holder or an administrator sees them.
// access-forms.tsx defines the forms.
import type { z } from "zod";
import { counted } from "../../../shared/base/text.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { consentChoices } from "../../admin/sessions.ts";
import { listTokens } from "../../admin/tokens.ts";
import { Badge, Button, Card, Field, Select, Time } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { run } from "../ui/session.ts";
import { NextPage, RemoveButton, Table } from "../ui/table.tsx";
import { newestOf, newLink, newToken, revokeDevice, signOut } from "./access-forms.tsx";
import { PROFILE_LABELS } from "./labels.ts";

type Device = z.output<typeof listTokens.output>["devices"][number];

interface WithProjects {
  c: EdgeContext;
  projects: { projectId: string; name: string }[];
}

const KINDS: Record<string, string> = {
  oauth: "OAuth connection",
  slack: "Slack link",
  api: "Token",
  hook: "Inbound hook",
  admin: "Admin token",
  session: "Console session",
  link: "Unused link",
  runner: "Personal runner",
  "pool-runner": "Pool runner",
};

const RUNNER_ACCESS: Record<string, string> = {
  runner: "Runs the jobs of this account's own projects in the mode local",
  "pool-runner": "Runs the jobs of every project in the mode cloud",
};

const LIFETIMES = [
  ...[7, 30, 90, 365].map((days) => ({ value: String(days), label: `In ${days} days` })),
  { value: "", label: "Never" },
];

export async function accessCards(c: EdgeContext, userId: string, email: string) {
  const about = { userId, email };
  const [{ devices, nextCursor }, { projects }] = await Promise.all([
    run(c, listTokens, { userId, withTools: true, ...queryOf(c, "cursor") }),
    run(c, consentChoices),
  ]);
  const fromStart = c.req.query("cursor")
    ? (await run(c, listTokens, { userId, limit: 1 })).devices
    : devices;
  return (
    <>
      <Table
        caption="Connections, tokens and sessions"
        headings={["Name and access", ""]}
        empty="No connections, tokens or sessions."
      >
        {devices.map((entry) => (
          <DeviceRow c={c} projects={projects} entry={entry} />
        ))}
      </Table>
      <NextPage c={c} cursor={nextCursor} />
      <NewToken c={c} about={about} projects={projects} />
      <div class="columns">
        <Card
          title="Sign in on another device"
          description="Makes a console link that works once, within a day."
        >
          <newLink.Form c={c} about={about}>
            <Button variant="plain">Make a sign-in link</Button>
          </newLink.Form>
        </Card>
        <Card
          title="Sign out everywhere"
          description="Ends every session, token and connection above, for good."
        >
          <signOut.Form c={c} about={about} shown={newestOf(fromStart)}>
            <Button variant="danger">Sign out everywhere</Button>
          </signOut.Form>
        </Card>
      </div>
    </>
  );
}

function DeviceRow({ c, projects, entry }: WithProjects & { entry: Device }) {
  const { id, name, kind, scopes, tools, projectId, createdAt, expiresAt, current } = entry;
  const pin = projects.find((project) => project.projectId === projectId)?.name ?? "one project";
  return (
    <tr>
      <td>
        <strong>{name}</strong> <Badge>{KINDS[kind] ?? kind}</Badge>{" "}
        {current && <Badge tone="success">This browser</Badge>}
        {kind in RUNNER_ACCESS && <p class="hint">{RUNNER_ACCESS[kind]}</p>}
        {tools && (
          <details>
            <summary class="hint">
              {counted(tools.open.length, "tool")} ({scopes.join(", ")}) in {projectId ? pin : "all projects"}
            </summary>
            {[{ reason: "Can call now", tools: tools.open }, ...tools.closed].map((group) => (
              <p class="hint">
                <strong>{group.reason}:</strong> {group.tools.join(", ") || "none"}
              </p>
            ))}
          </details>
        )}
        <p class="hint">
          Created <Time value={createdAt} /> ·{" "}
          {expiresAt ? (
            <>
              Expires <Time value={expiresAt} />
            </>
          ) : (
            "Never expires"
          )}
        </p>
      </td>
      <td>
        <revokeDevice.Form c={c} about={{ tokenId: id, name }}>
          <RemoveButton verb="Revoke" of={name} />
        </revokeDevice.Form>
      </td>
    </tr>
  );
}

function NewToken({ c, about, projects }: WithProjects & { about: Record<string, string> }) {
  const access = [
    ...Object.entries(PROFILE_LABELS).map(([value, { name }]) => ({ value, label: name })),
    { value: "admin", label: "Admin operations" },
  ];
  const pins = [
    { value: "", label: "All projects" },
    ...projects.map(({ projectId, name }) => ({ value: projectId, label: name })),
  ];
  return (
    <div id="new-token">
      <Card
        title="New token"
        description="For a script, or a client without OAuth. It has this account's roles, and is shown once. One for admin operations opens no tools, and cannot be pinned."
      >
        <newToken.Form c={c} about={about} class="row">
          <Field
            label="Token name"
            name="name"
            required
            maxlength={100}
            autocomplete="off"
            placeholder="Nightly CI"
          />
          <Select label="Access" name="profile" options={access} />
          <Select label="Pin to a project" name="projectId" options={pins} />
          <Select label="Expires" name="expiresInDays" options={LIFETIMES} value="90" />
          <Button>Create token</Button>
        </newToken.Form>
      </Card>
    </div>
  );
}
