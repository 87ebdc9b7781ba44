import { counted } from "../../../shared/base/text.ts";
import { inProfile, type Profile, PROFILE_ROUTES } from "../../../shared/call/profiles.ts";
import type { Tool } from "../../../shared/call/tool.ts";
import { originOf } from "../../../shared/edge/http/edge.ts";
import { consentChoices } from "../../admin/sessions.ts";
import { allTools } from "../../tools/index.ts";
import { slackCard } from "../slack/connect-card.tsx";
import { consoleHandler } from "../ui/app.tsx";
import { Badge, Card, CodeBlock, Notice } from "../ui/components.tsx";
import { page } from "../ui/layout.tsx";
import { run } from "../ui/session.ts";
import { PROFILE_LABELS } from "./labels.ts";

const PATH = "/console/connect";
const RECOMMENDED = "assist";
const OTHERS: Profile[][] = [
  ["plugin", "read"],
  ["execute", "full"],
];

export const connectPage = consoleHandler().get(PATH, async (c) => {
  const origin = originOf(c);
  const url = origin + PROFILE_ROUTES[RECOMMENDED];
  const { tools: names } = await run(c, consentChoices);
  const allowed = allTools.filter(({ name }) => names.includes(name));
  return page(
    c,
    { title: "Connect", section: PATH },
    <>
      <p class="muted">
        Give an assistant one of these addresses. It sends you here to choose its tools, and never gets more
        than your own roles allow. Revoke it at any time under <a href="/console/devices">Devices</a>. For the
        AI tools, add your own key under <a href="/console/ai">AI keys and settings</a>.
      </p>
      {!origin.startsWith("https:") && (
        <Notice tone="warning">
          ChatGPT and Claude connect from their own servers, so they need a public HTTPS address, which this
          is not. Deploy Bondpad, or put it behind HTTPS and start it with{" "}
          <code class="nowrap">--public-url</code>.
        </Notice>
      )}
      <Card
        title="Addresses"
        description="Each offers one profile of tools. Any of them works in any client."
      >
        <Address origin={origin} profile={RECOMMENDED} allowed={allowed} />
        {OTHERS.map((pair) => (
          <div class="columns">
            {pair.map((profile) => (
              <Address origin={origin} profile={profile} allowed={allowed} />
            ))}
          </div>
        ))}
      </Card>
      <div class="columns">
        <ChatGpt url={url} />
        <Claude url={url} />
      </div>
      <ClaudeCode url={url} />
      <Cursor url={url} />
      {await slackCard(c)}
      <Scripts origin={origin} />
    </>,
  );
});

const Address = ({ origin, profile, allowed }: { origin: string; profile: Profile; allowed: Tool[] }) => (
  <div class="field">
    <h3>
      {PROFILE_LABELS[profile].name}{" "}
      <Badge>{counted(allowed.filter((tool) => inProfile(tool, profile)).length, "tool")}</Badge>
      {profile === RECOMMENDED && (
        <>
          {" "}
          <Badge tone="success">Recommended</Badge>
        </>
      )}
    </h3>
    <p class="hint">{PROFILE_LABELS[profile].offers}</p>
    <CodeBlock>{origin + PROFILE_ROUTES[profile]}</CodeBlock>
  </div>
);

const ChatGpt = ({ url }: { url: string }) => (
  <Card title="ChatGPT" description="On the web. Needs a public HTTPS address.">
    <ol>
      <li>
        Open <strong>Plugins</strong>, press <strong>+</strong>, then <strong>Add custom MCP server</strong>.
      </li>
      <li>Enter a name and this server URL, and choose OAuth.</li>
      <li>Create the plugin, then sign in here and allow its tools.</li>
    </ol>
    <CodeBlock>{url}</CodeBlock>
  </Card>
);

const Claude = ({ url }: { url: string }) => (
  <Card title="Claude" description="Web or desktop. Needs a public HTTPS address.">
    <ol>
      <li>
        Open <strong>Customize</strong>, <strong>Connectors</strong>, then{" "}
        <strong>Add custom connector</strong>. On a team's plan, an owner adds it.
      </li>
      <li>Enter a name and this URL.</li>
      <li>
        Press <strong>Connect</strong>, then sign in here and allow its tools.
      </li>
    </ol>
    <CodeBlock>{url}</CodeBlock>
  </Card>
);

const ClaudeCode = ({ url }: { url: string }) => (
  <Card
    title="Claude Code"
    description={
      <>
        Add the server, then run <code>/mcp</code> in Claude Code to sign in.
      </>
    }
  >
    <CodeBlock>{`claude mcp add --transport http bondpad ${url}`}</CodeBlock>
  </Card>
);

const Cursor = ({ url }: { url: string }) => (
  <Card
    title="Cursor"
    description={
      <>
        Add this to <code>~/.cursor/mcp.json</code>, and sign in when Cursor asks.
      </>
    }
  >
    <CodeBlock>{JSON.stringify({ mcpServers: { bondpad: { url } } }, null, 2)}</CodeBlock>
  </Card>
);

const Scripts = ({ origin }: { origin: string }) => (
  <Card
    title="curl and the command line"
    description={
      <>
        Every tool is also an HTTP route. <a href="/console/devices#new-token">Create a token</a>, and put it
        in <code>BONDPAD_TOKEN</code>.
      </>
    }
  >
    <CodeBlock>
      {[
        `curl ${origin}/api/projects/list`,
        '-H "Authorization: Bearer $BONDPAD_TOKEN"',
        "-H 'Content-Type: application/json' -d '{}'",
      ].join(" \\\n  ")}
    </CodeBlock>
    <p class="muted">
      The <code>bondpad</code> program signs in through the browser instead.
    </p>
    <CodeBlock>{`bondpad login ${origin}\nbondpad push ./soc`}</CodeBlock>
  </Card>
);
