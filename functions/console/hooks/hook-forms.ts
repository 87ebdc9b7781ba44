// What the forms of the Hooks page do.
import type { Signature } from "../../../shared/hooks/inbound/settings.ts";
import { createHook, deleteHook } from "../../admin/hooks.ts";
import { createSubscription, deleteSubscription } from "../../admin/subscriptions.ts";
import { defineForm } from "../ui/define-form.tsx";
import { filled } from "../ui/fields.ts";
import { backWith } from "../ui/outcome.tsx";

const SENDER_ADVICE: Record<Signature, string> = {
  github: "Add a webhook for push events in the repository's settings, with this payload URL and secret.",
  gitlab: "Add a webhook for push events in the project's settings, with this URL and secret token.",
  standard: "Have the sender post to this URL and sign with this secret. GitLab takes it as a signing token.",
};

export const addHook = defineForm({
  name: "hooks.add",
  action: createHook,
  args: ({ typed, fields }) => ({
    ...filled(typed, "name", "signature", "operation", "top", "branch", "creditsPerDay"),
    fetch: typed.has("fetch"),
    commitStatus: typed.has("commitStatus"),
    targets: fields.targets?.match(/\S*[^\s,]/g) ?? undefined,
  }),
  wording: {
    no_source: {
      field: "fetch",
      message: "This project has no source to fetch from. Set one under Settings, or untick this.",
    },
  },
  showOnce: ({ name, signature, url, secret }) => ({
    title: "Hook added",
    section: "/console",
    name,
    advice: SENDER_ADVICE[signature],
    url,
    secret,
  }),
});

export const dropHook = defineForm({
  name: "hooks.delete",
  action: deleteHook,
  asks: ({ fields: { name } }) => ({
    title: `Delete the hook ${name}?`,
    consequences:
      "Its URL, its secret and the record of its runs go with it, and pushes are no longer fetched or checked. A job that it has started goes on.",
    button: "Delete hook",
  }),
  done: backWith("deleted"),
});

export const subscribe = defineForm({
  name: "hooks.subscribe",
  action: createSubscription,
  args: ({ typed, fields: { url } }) => ({ url, events: typed.getAll("events") }),
  wording: { events: "No event is ticked. Tick at least one." },
  showOnce: ({ secret }, { fields: { url = "" } }) => ({
    title: "Subscription added",
    section: "/console",
    name: url,
    advice: "Give the receiver this secret, with which a Standard Webhooks library verifies each event.",
    secret,
  }),
});

export const unsubscribe = defineForm({
  name: "hooks.unsubscribe",
  action: deleteSubscription,
  asks: ({ fields: { url } }) => ({
    title: "Delete the subscription?",
    consequences: `${url} gets no more events. Its secret, the events not yet sent and the log of deliveries go with it.`,
    button: "Delete subscription",
  }),
  done: backWith("deleted"),
});
