// The organization's AI policy, and who is entitled.
import { effort } from "../../../shared/ai/efforts.ts";
import { AI_POLICY_PAGE as PATH } from "../../../shared/ai/endpoints.ts";
import type { AiPolicy } from "../../../shared/ai/policy.ts";
import { formatCount } from "../../../shared/base/text.ts";
import { listOf } from "../../../shared/base/variables.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { listAiEntitlements, setAiEntitlement } from "../../admin/ai.ts";
import { getPolicy, updatePolicy } from "../../admin/policy.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Badge, Button, Card, Field, Form, TextArea } from "../ui/components.tsx";
import { filled, queryOf } from "../ui/fields.ts";
import { page } from "../ui/layout.tsx";
import { redirectWith, runsAction, SuccessNotice } from "../ui/outcome.tsx";
import { readForm, run } from "../ui/session.ts";
import { NextPage, Table } from "../ui/table.tsx";

export const aiPolicyPage = consoleHandler();

aiPolicyPage.get(PATH, async (c) => {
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
              <Form c={c} action={`${PATH}/entitlements`}>
                <input type="hidden" name="userId" value={userId} />
                <Button variant="plain" name="entitled" value={String(!entitled)}>
                  {entitled ? "Withdraw" : "Entitle"}
                </Button>
              </Form>
            </td>
          </tr>
        ))}
      </Table>
      <NextPage c={c} cursor={nextCursor} />
    </>,
  );
});

function PolicyForm({ c, policy }: { c: EdgeContext; policy: AiPolicy }) {
  const { aiModels, aiEfforts, aiAllowContext, aiMaxOutputTokens, aiLanguages, aiDailyCalls } = policy;
  const shown = { aiModels, aiEfforts, aiAllowContext, aiMaxOutputTokens, aiLanguages, aiDailyCalls };
  return (
    <Card title="Limits">
      <Form c={c} action={PATH}>
        {Object.entries(shown).map(([name, value]) => (
          <input type="hidden" name={`shown.${name}`} value={String(value)} />
        ))}
        <TextArea
          label="Allowed models"
          name="aiModels"
          rows={4}
          hint="One a line, such as openai/gpt-5 or anthropic/claude-*. A * alone allows all, and an empty list none."
        >
          {aiModels.join("\n")}
        </TextArea>
        <fieldset>
          <legend>Allowed efforts</legend>
          <div class="actions">
            {effort.options.map((each) => (
              <label>
                <input type="checkbox" name="aiEfforts" value={each} checked={aiEfforts.includes(each)} />
                {each}
              </label>
            ))}
          </div>
        </fieldset>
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
        <label>
          <input type="checkbox" name="aiAllowContext" checked={aiAllowContext} />
          Allow context beside the messages
        </label>
        <Button>Save AI policy</Button>
      </Form>
    </Card>
  );
}

/** Only what differs from the form as it was shown is saved, so a page left open undoes nobody's change. */
aiPolicyPage.post(PATH, async (c) => {
  const form = await readForm(c);
  const sent = {
    aiModels: listOf(form.get("aiModels") ?? ""),
    aiEfforts: form.getAll("aiEfforts"),
    aiAllowContext: form.has("aiAllowContext"),
    aiLanguages: listOf(form.get("aiLanguages") ?? ""),
    ...filled(form, "aiDailyCalls", "aiMaxOutputTokens"),
  };
  const changed = Object.entries(sent).filter(([name, value]) => String(value) !== form.get(`shown.${name}`));
  await run(c, updatePolicy, Object.fromEntries(changed));
  return redirectWith(c, PATH, "saved");
});

aiPolicyPage.post(`${PATH}/entitlements`, runsAction(setAiEntitlement, ["userId", "entitled"], PATH));
