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
import { Button, Card, Time } from "../ui/components.tsx";
import { defineForm, readNow } from "../ui/define-form.tsx";
import { isAdminRole } from "../ui/layout.tsx";
import { withOutcome } from "../ui/outcome.tsx";
import { allPages, run } from "../ui/session.ts";
import { POLICY_PAGE, toolFacts } from "./policy-forms.ts";

type Device = z.output<typeof device>;

const toolsNamed = (names: string[]) => allTools.filter(({ name }) => names.includes(name));

/** The named tools that a token has the scopes for. It gains no scope here, so a read-only token stays read-only. */
const withinScopes = (names: string[], { scopes }: Device) =>
  toolsNamed(names)
    .filter((tool) => tool.scopes.every((scope) => scopes.includes(scope)))
    .map(({ name }) => name);

const ownTokens = async (c: EdgeContext) =>
  (await allPages(c, listTokens)).flatMap(({ devices }) => devices.filter(({ kind }) => kind === "api"));

export const newToolsForm = defineForm({
  name: "policy.new-tools",
  action: updatePolicy,
  undoable: true,
  args: ({ fields, shown }) => ({ [fields.deny ? "deny" : "allow"]: Object.keys(shown) }),
  current: (_, context) => toolFacts(readNow(getPolicy, context).newTools, "new"),
  // Tokens come after the policy, so that a stale page widens none. A resend finishes what was cut short.
  async done(_, { c, fields, typed, shown }) {
    if (fields.deny) return withOutcome(POLICY_PAGE, "saved");
    for (const token of await ownTokens(c)) {
      const tools = withinScopes(Object.keys(shown), token);
      const isLacking =
        typed.has("token", token.id) &&
        (await run(c, grantTools, { tokenId: token.id, tools, dryRun: true })).added.length > 0;
      if (isLacking) await run(c, grantTools, { tokenId: token.id, tools });
    }
    return withOutcome(POLICY_PAGE, "turned-on");
  },
});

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
      <newToolsForm.Form c={c} at={POLICY_PAGE} shown={toolFacts(newTools, "new")}>
        <ul>
          {toolsNamed(newTools).map(({ name, title }) => (
            <li>
              {title}: <code>{name}</code>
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
      </newToolsForm.Form>
    </Card>
  );
}
