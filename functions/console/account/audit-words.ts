// An audit record in words.
import type { ListedRecord } from "../../../shared/access/audit-list.ts";
import type { AuditDetail, AuditValue } from "../../../shared/call/audit-detail.ts";
import { allTools } from "../../tools/index.ts";

/** What each action does, as it would follow "tried to". A tool that is not here goes by its title. */
export const DEEDS: Record<string, string> = {
  "admin.ai.entitlements.set": "change an account's use of AI",
  "admin.ai.settings.update": "change their AI settings",
  "admin.ai.setup.submit": "store an AI key",
  "admin.audit.export": "export the audit log",
  "admin.audit.list": "read the audit log",
  "admin.backup": "start a backup",
  "admin.consent.grant": "connect an app",
  "admin.credits.set": "change the credit limit",
  "admin.hooks.create": "create a hook",
  "admin.hooks.delete": "delete a hook",
  "admin.organization.update": "rename the organization",
  "admin.organizations.create": "create the organization",
  "admin.organizations.recover": "recover an owner's access",
  "admin.organizations.sign-in-link": "make a sign-in link for an owner",
  "admin.policy.get": "read the policy",
  "admin.policy.update": "change the policy",
  "admin.projects.clear-changes": "erase the change log",
  "admin.projects.nda": "change NDA protection",
  "admin.projects.reset": "reset the workspace",
  "admin.projects.review": "change required review",
  "admin.providers.connect": "connect a Git provider",
  "admin.providers.disconnect": "disconnect a Git provider",
  "admin.restore": "restore a backup",
  "admin.runners.create": "register a runner",
  "admin.secrets.rotate": "rotate the stored secrets",
  "admin.sessions.end": "sign out",
  "admin.sessions.start": "sign in",
  "admin.slack.begin": "start installing Slack",
  "admin.slack.decline": "decline to link Slack",
  "admin.slack.finish": "install Slack",
  "admin.slack.install": "install Slack",
  "admin.slack.link": "link their Slack account",
  "admin.slack.uninstall": "uninstall Slack",
  "admin.sso.remove": "remove the identity provider",
  "admin.sso.set": "set the identity provider",
  "admin.subscriptions.create": "subscribe a receiver to events",
  "admin.subscriptions.delete": "delete a subscription",
  "admin.subscriptions.redeliver": "send an event again",
  "admin.tokens.create": "make a token",
  "admin.tokens.grant": "give a token more tools",
  "admin.tokens.revoke": "revoke a token",
  "admin.users.activate": "activate an account",
  "admin.users.create": "create an account",
  "admin.users.deactivate": "deactivate an account",
  "admin.users.sign-in-link": "make a sign-in link",
  "admin.users.sign-out": "sign an account out everywhere",
  "admin.users.update": "change an account",
  "download.archive": "download an archive",
  "download.artifact": "download a job's artifact",
  "download.file": "download a file",
  "drafts.comment": "comment on a draft",
  "drafts.countWaiting": "open a page of the project",
  "drafts.show": "read a draft",
  "git.remote.fetch": "fetch with Git",
  "git.remote.push": "push with Git",
  "members.remove": "remove a member",
  "members.set": "set a member's role",
  "oauth.revoke": "disconnect an app",
  "projects.create": "create the project",
  "projects.delete": "delete the project",
  "projects.update": "change the project's details",
  "workspace.files.read": "read a file",
};

const IRREGULAR: Record<string, string> = {
  give: "gave",
  make: "made",
  read: "read",
  reset: "reset",
  send: "sent",
  set: "set",
};

const inThePast = (deed: string) =>
  deed.replace(/^\w+/, (verb) => IRREGULAR[verb] ?? verb.replace(/e?$/, "ed"));

const REASONS: Record<string, string> = {
  NDA_PROJECT_PROTECTED: "NDA protection forbids it",
  NDA_SETTINGS_OWNER_REQUIRED: "only an owner in the console may",
  REVIEW_REQUIRED: "required review forbids it",
  ROLE_REQUIRED: "their role does not allow it",
  TOOL_NOT_AVAILABLE: "that tool is closed to them",
  UNAUTHENTICATED: "the link or identity was not accepted",
};

const NAMELESS: Record<string, string> = { operator: "The operator", unknown: "Someone" };

export const actorOf = ({ email, userId }: ListedRecord): string =>
  email ?? NAMELESS[userId] ?? `The account ${userId}`;

/** The sentence without its subject. */
export function deedOf({ tool, outcome, via }: ListedRecord): string {
  const title = allTools.find(({ name }) => name === tool)?.title;
  const usual = tool.startsWith("console.") ? "view part of the project" : `use “${title ?? tool}”`;
  const deed = DEEDS[tool] ?? usual;
  const how =
    via === "console" ? " in the console" : via && via !== "Sign-in link" ? ` through “${via}”` : "";
  if (outcome === "ok") return `${inThePast(deed)}${how}.`;
  return `tried to ${deed}${how}, but ${REASONS[outcome] ?? "got an error"}.`;
}

const LABELS: Record<string, string> = {
  switchedOn: "Tools switched on",
  switchedOff: "Tools switched off",
  remoteUrl: "Repository",
  runtime: "May run jobs",
  clientId: "Client ID",
};

const labelOf = (name: string) =>
  LABELS[name] ??
  name
    .replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`)
    .replace(/^ai\b|^./, (start) => start.toUpperCase());

function wordsOf(value: AuditValue): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  return (Array.isArray(value) ? value.join(", ") : String(value ?? "")) || "none";
}

const toldOf = (value: AuditDetail[string]) =>
  value !== null && typeof value === "object" && "before" in value
    ? `from ${wordsOf(value.before)} to ${wordsOf(value.after)}`
    : wordsOf(value);

/** A refusal and a record of an earlier release have no detail, but may name an account. */
export function detailsOf({ detail, subjectEmail }: ListedRecord): string[] {
  const told = detail ?? (subjectEmail ? { account: subjectEmail } : {});
  return Object.entries(told).map(([name, value]) => `${labelOf(name)}: ${toldOf(value)}.`);
}
