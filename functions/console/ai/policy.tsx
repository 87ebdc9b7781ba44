// The organization's AI policy, and who is entitled.
import { effort } from "../../../shared/ai/efforts.ts";
import { AI_POLICY_PAGE as PATH } from "../../../shared/ai/endpoints.ts";
import type { AiPolicy } from "../../../shared/ai/policy.ts";
import { formatCount } from "../../../shared/base/text.ts";
import { listOf } from "../../../shared/base/variables.ts";
import type { Facts } from "../../../shared/call/forms.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { listAiEntitlements, setAiEntitlement } from "../../admin/ai.ts";
import { getPolicy, updatePolicy } from "../../admin/policy.ts";
import { Badge, Button, Card, Field, TextArea } from "../ui/components.tsx";
import { defineForm } from "../ui/define-form.tsx";
import { filled, queryOf } from "../ui/fields.ts";
import { pageWithForms } from "../ui/form-page.tsx";
import { Checkbox, Choices } from "../ui/forms.tsx";
import { page } from "../ui/layout.tsx";
import { backWith, SuccessNotice } from "../ui/outcome.tsx";
import { run } from "../ui/session.ts";
import { NextPage, Table } from "../ui/table.tsx";

const policyFacts = (policy: AiPolicy): Facts => ({
  "Allowed models": policy.aiModels.join(", ") || "none",
  "Allowed efforts": policy.aiEfforts.join(", ") || "none",
  "Calls a day": String(policy.aiDailyCalls),
  "Highest output limit": String(policy.aiMaxOutputTokens),
  "Allowed reply languages": policy.aiLanguages.join(", ") || "any",
  Context: policy.aiAllowContext ? "allowed" : "not allowed",
});

const savePolicy = defineForm({
  name: "ai.policy",
  action: updatePolicy,
  undoable: true,
  args: ({ typed, fields: { aiModels = "", aiLanguages = "" } }) => ({
    aiModels: listOf(aiModels),
    aiEfforts: typed.getAll("aiEfforts"),
    aiAllowContext: typed.has("aiAllowContext"),
    aiLanguages: listOf(aiLanguages),
    ...filled(typed, "aiDailyCalls", "aiMaxOutputTokens"),
  }),
  current: (_, { organization }) => policyFacts(organization.ai.policy.current()),
  done: backWith("saved"),
});

const entitlementFacts = (entitled: boolean): Facts => ({ Entitlement: entitled ? "on" : "off" });

const entitle = defineForm({
  name: "ai.entitle",
  action: setAiEntitlement,
  undoable: true,
  current: ({ userId = "" }, { organization }) =>
    entitlementFacts(organization.ai.people.get(userId).entitled),
  done: backWith("saved"),
});

async function showAiPolicy(c: EdgeContext) {
  const [policy, { accounts, nextCursor }] = await Promise.all([
    run(c, getPolicy),
    run(c, listAiEntitlements, queryOf(c, "cursor")),
  ]);
  return page(
    c,
    { title: "AI policy", section: PATH },
    <>
      <p class="muted">
        What entitled people may ask with their own keys. A change holds from the next call.
      </p>
      <SuccessNotice c={c} />
      <PolicyForm c={c} policy={policy} />
      <h2>Entitlements</h2>
      <Table caption="Entitlements" headings={["Account", "AI", "Calls today", ""]}>
        {accounts.map(({ userId, name, email, entitled, callsToday }) => (
          <tr>
            <th scope="row">
              {name}
              <p class="hint">{email}</p>
            </th>
            <td>
              <Badge tone={entitled ? "success" : "neutral"}>{entitled ? "Entitled" : "Off"}</Badge>
            </td>
            <td>{formatCount(callsToday)}</td>
            <td>
              <entitle.Form c={c} about={{ userId }} shown={entitlementFacts(entitled)}>
                <Button variant="plain" name="entitled" value={String(!entitled)}>
                  {entitled ? "Withdraw" : "Entitle"}
                </Button>
              </entitle.Form>
            </td>
          </tr>
        ))}
      </Table>
      <NextPage c={c} cursor={nextCursor} />
    </>,
  );
}

function PolicyForm({ c, policy }: { c: EdgeContext; policy: AiPolicy }) {
  const { aiModels, aiEfforts, aiAllowContext, aiMaxOutputTokens, aiLanguages, aiDailyCalls } = policy;
  return (
    <Card title="Limits">
      <savePolicy.Form c={c} shown={policyFacts(policy)}>
        <TextArea
          label="Allowed models"
          name="aiModels"
          rows={4}
          hint="One a line, such as openai/gpt-5 or anthropic/claude-*. A * alone allows all, and an empty list none."
        >
          {aiModels.join("\n")}
        </TextArea>
        <Choices label="Allowed efforts" name="aiEfforts">
          <div class="actions">
            {effort.options.map((each) => (
              <Checkbox label={each} name="aiEfforts" value={each} checked={aiEfforts.includes(each)} />
            ))}
          </div>
        </Choices>
        <div class="columns">
          <Field
            label="Calls a day"
            name="aiDailyCalls"
            type="number"
            min="0"
            max="1000000"
            required
            value={aiDailyCalls}
            hint="For each person. 0 is no limit."
          />
          <Field
            label="Highest output limit in tokens"
            name="aiMaxOutputTokens"
            type="number"
            min="16"
            max="128000"
            required
            value={aiMaxOutputTokens}
            hint="Someone who has saved a higher one must lower it."
          />
        </div>
        <Field
          label="Allowed reply languages"
          name="aiLanguages"
          value={aiLanguages.join(", ")}
          hint="Tags such as en, de, pt-BR. Empty allows any."
        />
        <Checkbox label="Allow context beside the messages" name="aiAllowContext" checked={aiAllowContext} />
        <Button>Save AI policy</Button>
      </savePolicy.Form>
    </Card>
  );
}

export const aiPolicyPage = pageWithForms(PATH, showAiPolicy, [savePolicy, entitle]);
