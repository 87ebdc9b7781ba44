// Tells administrators of the tools that an upgrade added, and turns them on with one click.
import type { z } from "zod";
import type { device } from "../../../shared/access/connections.ts";
import { counted } from "../../../shared/base/text.ts";
import { SERVE_TOKEN_NAME } from "../../../shared/call/tokens.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { getPolicy, updatePolicy } from "../../admin/policy.ts";
import { grantTools, listTokens } from "../../admin/tokens.ts";
import { getIdentity } from "../../tools/browse.ts";
import { allTools } from "../../tools/index.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Button, Card, Form, Time } from "../ui/components.tsx";
import { isAdminRole } from "../ui/layout.tsx";
import { redirectWith } from "../ui/outcome.tsx";
import { allPages, readForm, run } from "../ui/session.ts";

const POLICY = "/console/admin/policy";
const PATH = `${POLICY}/new-tools`;

type Device = z.output<typeof device>;

const toolsNamed = (names: string[]) => allTools.filter(({ name }) => names.includes(name));

/** The named tools that a token has the scopes for. It gains no scope here, so a read-only token stays read-only. */
const withinScopes = (names: string[], { scopes }: Device) =>
  toolsNamed(names)
    .filter((tool) => tool.scopes.every((scope) => scopes.includes(scope)))
    .map(({ name }) => name);

const ownTokens = async (c: EdgeContext) =>
  (await allPages(c, listTokens)).flatMap(({ devices }) => devices.filter(({ kind }) => kind === "api"));

/** The card shows only to an administrator who has tools to decide on. */
export async function newToolsCard(c: EdgeContext) {
  if (!isAdminRole((await run(c, getIdentity)).organization.role)) return null;
  const { newTools } = await run(c, getPolicy);
  if (newTools.length === 0) return null;
  const tokens = (await ownTokens(c)).filter((token) => withinScopes(newTools, token).length > 0);
  return (
    <Card
      title={`An upgrade added ${counted(newTools.length, "tool")}`}
      description="A new tool is off until an administrator allows it and a connection consents to it. Apps and other people's tokens get it when they connect again."
    >
      <Form c={c} action={PATH}>
        <ul>
          {toolsNamed(newTools).map(({ name, title }) => (
            <li>
              {title}: <code>{name}</code>
              <input type="hidden" name="tool" value={name} />
            </li>
          ))}
        </ul>
        {tokens.length > 0 && (
          <fieldset>
            <legend>Also give them to these tokens of yours, as far as their scopes go</legend>
            <div class="choices">
              {tokens.map(({ id, name, createdAt }) => (
                <label>
                  <input type="checkbox" name="token" value={id} checked={name === SERVE_TOKEN_NAME} />
                  <strong>{name}</strong> <Time value={createdAt} />
                </label>
              ))}
            </div>
          </fieldset>
        )}
        <div class="actions">
          <Button>Turn them on</Button>
          <Button variant="plain" name="deny" value="true">
            Keep them off
          </Button>
        </div>
      </Form>
    </Card>
  );
}

/** Acts on the tools that the page showed, unless someone has decided on them since. */
export const newToolsRoute = consoleHandler().post(PATH, async (c) => {
  const form = await readForm(c);
  const { newTools, deniedTools } = await run(c, getPolicy);
  const shown = form.getAll("tool");
  const undecided = shown.filter((name) => newTools.includes(name));
  if (form.has("deny")) {
    await run(c, updatePolicy, { deny: undecided });
    return redirectWith(c, POLICY, "saved");
  }
  // The policy comes last, so that the card stays if this is cut short.
  for (const token of await ownTokens(c)) {
    const tools = withinScopes(shown, token).filter((name) => !deniedTools.includes(name));
    if (form.getAll("token").includes(token.id)) await run(c, grantTools, { tokenId: token.id, tools });
  }
  await run(c, updatePolicy, { allow: undecided });
  return redirectWith(
    c,
    POLICY,
    shown.some((name) => deniedTools.includes(name)) ? "partly-on" : "turned-on",
  );
});
