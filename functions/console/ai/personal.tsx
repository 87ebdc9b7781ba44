// A person's own AI keys and settings.
import type { z } from "zod";
import { DEFAULT_OUTPUT_TOKENS } from "../../../shared/ai/chat.ts";
import { AI_PAGE, AI_POLICY_PAGE, PROVIDERS } from "../../../shared/ai/endpoints.ts";
import { languageName } from "../../../shared/ai/languages.ts";
import { settingsConflict } from "../../../shared/ai/policy.ts";
import { counted, formatCount } from "../../../shared/base/text.ts";
import type { Facts } from "../../../shared/call/forms.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { getAiSettings, updateAiSettings } from "../../admin/ai.ts";
import { listAiConnections, removeAiConnection, setUpAiConnection } from "../../tools/ai.ts";
import { getIdentity } from "../../tools/browse.ts";
import { Badge, Button, Card, Field, Notice, Select } from "../ui/components.tsx";
import { defineForm, readNow } from "../ui/define-form.tsx";
import { filled } from "../ui/fields.ts";
import { pageWithForms } from "../ui/form-page.tsx";
import { isAdminRole, page } from "../ui/layout.tsx";
import { backWith, SuccessNotice } from "../ui/outcome.tsx";
import { run } from "../ui/session.ts";

/** The reply languages that are offered if the policy lists none. `ai/settings/update` takes any tag. */
const COMMON_LANGUAGES = "ar de en es fr he hi it ja ko nl pl pt ru sv tr uk vi zh-Hans zh-Hant".split(" ");

type AiConnection = z.output<typeof listAiConnections.output>["connections"][number];
type AiSettings = z.output<typeof getAiSettings.output>;

const setUpKey = defineForm({
  name: "ai.set-up-key",
  action: setUpAiConnection,
  done: ({ setupUrl }) => setupUrl,
});

const removeKey = defineForm({
  name: "ai.remove-key",
  action: removeAiConnection,
  asks: () => ({
    title: "Remove the key?",
    consequences:
      "Bondpad forgets it, and your assistants can no longer ask that provider's models. It is not revoked there.",
    button: "Remove key",
  }),
  done: backWith("disconnected"),
});

const settingsFacts = ({ maxOutputTokens, language }: AiSettings): Facts => ({
  "Output limit": String(maxOutputTokens ?? "not set"),
  "Reply language": language ?? "not set",
});

const saveSettings = defineForm({
  name: "ai.settings",
  action: updateAiSettings,
  undoable: true,
  args: ({ typed }) => ({
    maxOutputTokens: null,
    language: null,
    ...filled(typed, "maxOutputTokens", "language"),
  }),
  current: (_, context) => settingsFacts(readNow(getAiSettings, context)),
  done: backWith("saved"),
});

async function showPersonal(c: EdgeContext) {
  const [{ connections, delegated }, settings, { organization }] = await Promise.all([
    run(c, listAiConnections),
    run(c, getAiSettings),
    run(c, getIdentity),
  ]);
  return page(
    c,
    { title: "AI keys and settings", section: "/console/ai" },
    <>
      <p class="muted">
        With your consent, an assistant can ask a model with your own key, and the provider may charge you.
        Bondpad keeps neither the questions nor the answers.
      </p>
      <SuccessNotice c={c} />
      {!settings.entitled && (
        <Notice tone="warning">
          You have no AI entitlement, so nothing can be asked yet.{" "}
          {isAdminRole(organization.role) ? (
            <a href={AI_POLICY_PAGE}>Give it under AI policy.</a>
          ) : (
            "An administrator can give it."
          )}
        </Notice>
      )}
      {delegated ? (
        <Notice tone="warning">
          This session comes from a token that someone else made for you, so it cannot use your AI keys. Sign
          in with an administrator's link, or single sign-on.
        </Notice>
      ) : (
        <>
          <div class="columns">
            {connections
              .filter(({ url, connected }) => url || connected)
              .map((connection) => (
                <KeyCard c={c} connection={connection} />
              ))}
          </div>
          <Settings c={c} settings={settings} />
        </>
      )}
    </>,
  );
}

function KeyCard({ c, connection }: { c: EdgeContext; connection: AiConnection }) {
  const { provider, url, connected, generation, reconnectRequired } = connection;
  const about = { provider, generation: String(generation) };
  return (
    <Card title={PROVIDERS[provider].label} description={url ? new URL(url).host : "No longer offered here."}>
      <p>
        {reconnectRequired ? (
          <Badge tone="warning">Enter the key again</Badge>
        ) : (
          <Badge tone={connected ? "success" : "neutral"}>{connected ? "Key saved" : "No key"}</Badge>
        )}
      </p>
      <div class="actions">
        {url && (
          <setUpKey.Form c={c} about={about}>
            <Button variant={connected ? "plain" : "primary"}>{connected ? "Replace key" : "Add key"}</Button>
          </setUpKey.Form>
        )}
        {connected && (
          <removeKey.Form c={c} about={about}>
            <Button variant="danger">Remove key</Button>
          </removeKey.Form>
        )}
      </div>
    </Card>
  );
}

function Settings({ c, settings }: { c: EdgeContext; settings: AiSettings }) {
  const { policy, language, maxOutputTokens, callsToday } = settings;
  const conflict = settingsConflict(policy, settings);
  const tags = new Set([
    ...(policy.aiLanguages.length > 0 ? policy.aiLanguages : COMMON_LANGUAGES),
    ...(language ? [language] : []),
  ]);
  const languages = [...tags]
    .map((tag) => ({ value: tag, label: languageName(tag) ?? tag }))
    .toSorted((a, b) => a.label.localeCompare(b.label));
  const limit = policy.aiDailyCalls > 0 ? ` of ${formatCount(policy.aiDailyCalls)}` : "";
  return (
    <Card title="Settings" description={`You have made ${counted(callsToday, "call")}${limit} today (UTC).`}>
      {conflict && <Notice tone="warning">{conflict.message}</Notice>}
      <saveSettings.Form c={c} shown={settingsFacts(settings)}>
        <div class="columns">
          <Field
            label="Output limit in tokens"
            name="maxOutputTokens"
            type="number"
            min="16"
            max={policy.aiMaxOutputTokens}
            value={maxOutputTokens ?? ""}
            hint={`Up to ${formatCount(policy.aiMaxOutputTokens)}. Empty is ${formatCount(Math.min(DEFAULT_OUTPUT_TOKENS, policy.aiMaxOutputTokens))}.`}
          />
          <Select
            label="Reply language"
            name="language"
            value={language ?? ""}
            options={[{ value: "", label: "As the model chooses" }, ...languages]}
          />
        </div>
        <Button>Save settings</Button>
      </saveSettings.Form>
    </Card>
  );
}

export const personalPage = pageWithForms(AI_PAGE, showPersonal, [setUpKey, removeKey, saveSettings]);
