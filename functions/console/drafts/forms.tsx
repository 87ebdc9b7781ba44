// What a person can do on a draft's page. Tools take a draft's name, so each form also checks that it is the same draft.
import type { z } from "zod";
import { invalidArgument } from "../../../shared/base/errors.ts";
import { sha256 } from "../../../shared/base/hash.ts";
import type { Facts } from "../../../shared/call/forms.ts";
import { checksOf, type DraftCheck } from "../../../shared/drafts/review/checks.ts";
import type { WorkspaceContext } from "../../../shared/edge/actions/contexts.ts";
import type { PortableContext } from "../../../shared/edge/actions/portable.ts";
import { customRequest } from "../../../shared/tests/draft-checks.ts";
import { commentOnDraft, type shownDraft } from "../../internal/drafts.ts";
import { discardDraft, mergeIntoSaved, publishToSource, updateFromSaved } from "../../tools/drafts.ts";
import * as jobs from "../../tools/jobs.ts";
import { defineForm, type Sent } from "../ui/define-form.tsx";
import { ReviewWarnings, tallyOfChecks } from "../views/checks.tsx";
import { STATES } from "../views/draft-marks.tsx";

type Shown = z.output<typeof shownDraft>;
type About = Record<string, string>;

export const identityOf = ({ id }: Shown): Facts => ({ Draft: `number ${id}` });

export const contentOf = (draft: Shown): Facts => ({
  ...identityOf(draft),
  State: STATES[draft.state][0].toLowerCase(),
  "The draft's files": `version ${draft.version.slice(0, 12)}`,
});

/** A merge's `draftVersion` argument holds the whole version. */
export const mergeFactsOf = (draft: Shown, checks: DraftCheck[], isBehind: boolean): Facts => ({
  ...contentOf(draft),
  Title: `“${draft.title ?? draft.name}”`,
  Description: { text: "its text", version: sha256(draft.body ?? "") },
  Branch: draft.baseBranch,
  // One check may fail just as another passes, which leaves the tally as it was.
  Checks: {
    text: tallyOfChecks(checks),
    version: sha256(JSON.stringify(checks.map(({ target, outcome, current }) => [target, outcome, current]))),
  },
  "The saved files": isBehind ? "ahead of the draft" : "the draft's base",
});

export const sameDraft = ({ draft = "" }: About, { workspace }: PortableContext) =>
  identityOf(workspace.drafts.getOpen(draft));
const sameContent = ({ draft = "" }: About, { workspace }: WorkspaceContext) =>
  contentOf(workspace.drafts.get(draft));

/** The page again, without a comment's open form. */
function backTo({ c }: Sent, fragment: string, query: About = {}): string {
  const { view = "", from = "", path = "" } = c.req.query();
  const kept = Object.entries({ view, from, path, ...query }).filter(([, value]) => value !== "");
  return `${c.req.path}?${new URLSearchParams(kept).toString()}#${fragment}`;
}

export const commentForm = defineForm({
  name: "drafts.comment",
  action: commentOnDraft,
  current: sameContent,
  args: ({ fields: { draft = "", text = "", returns } }) => ({ draft, text, returns: returns === "true" }),
  done: ({ state }, sent) =>
    sent.fields.returns && state === "open"
      ? backTo(sent, "", { done: "returned" })
      : backTo(sent, "timeline"),
});

export const lineCommentForm = defineForm({
  name: "drafts.commentOnLine",
  action: commentOnDraft,
  current: sameContent,
  args: ({ fields: { draft = "", text = "", path = "", side = "", line } }) => ({
    draft,
    text,
    on: { path, side, line: Number(line) },
  }),
  done: (_, sent) => backTo(sent, fileAnchor(sent.fields.path ?? "")),
});

export const fileAnchor = (path: string): string => `file-${sha256(path).slice(0, 12)}`;

export const mergeForm = defineForm({
  name: "drafts.merge",
  action: mergeIntoSaved,
  asks: ({ fields: { draft, doubts } }) =>
    doubts
      ? {
          title: `Merge the draft ${draft} all the same?`,
          consequences: <ReviewWarnings warnings={doubts.split("\n")} />,
          button: "Merge all the same",
        }
      : undefined,
  *current({ draft: name = "" }: About, { workspace }: WorkspaceContext) {
    const draft = workspace.drafts.get(name);
    const { checks, isBehind } = yield* checksOf(workspace, draft);
    return mergeFactsOf(draft, checks, isBehind);
  },
  wording: {
    MANIFEST_CONFLICT:
      "Nothing was merged, because the draft has changed since the page was shown. The page now shows it as it is.",
    draft_conflicts: "Nothing was merged, because the draft now conflicts with the saved files. See below.",
  },
  done: ({ commit, note }, sent) => backTo(sent, "", { done: commit && note ? "merged-ignored" : "" }),
});

export const updateForm = defineForm({
  name: "drafts.update",
  action: updateFromSaved,
  current: sameContent,
  asks: ({ fields }) =>
    fields.conflicts
      ? {
          title: "Update the draft?",
          consequences:
            "The conflicting files get conflict markers in the draft, which its author must resolve before it can be merged. The saved files do not change.",
          button: "Update the draft",
        }
      : undefined,
  done: (_, sent) => backTo(sent, "", { done: "updated" }),
});

export const publishForm = defineForm({
  name: "drafts.publish",
  action: publishToSource,
  current: sameContent,
  asks: ({ fields }) => ({
    title: `Publish the draft ${fields.draft}?`,
    consequences:
      "It is pushed to a branch of the project's source as you, with any earlier commits that the source lacks. Its pull or merge request is opened or updated, and lists the checks.",
    button: "Publish",
  }),
  done: ({ warnings }, sent) => backTo(sent, "", { done: warnings ? "published-more" : "published" }),
});

export const discardForm = defineForm({
  name: "drafts.discard",
  action: discardDraft,
  current: sameContent,
  asks: ({ fields }) => ({
    title: `Discard the draft ${fields.draft}?`,
    consequences: "It is closed for good, and its Git ref is removed. The saved files do not change.",
    button: "Discard",
  }),
  done: (_, sent) => backTo(sent, ""),
});

export const recordForm = defineForm({
  name: "drafts.recordWaveform",
  action: jobs.run,
  current: sameDraft,
  args: ({ fields: { draft = "", target = "", ref } }) => ({
    draft,
    target,
    ...(ref && { ref }),
    dump: true,
    waitSeconds: 0,
  }),
  done: (_, sent) => backTo(sent, "checks", { follow: "true" }),
});

/** Its `job` holds the arguments that the review suggested, as JSON. */
export const measureForm = defineForm({
  name: "drafts.measure",
  action: jobs.run,
  current: sameDraft,
  args: ({ fields: { draft = "", job = "" } }) => ({ ...suggestedJob(job), draft, waitSeconds: 0 }),
  done: (_, sent) => backTo(sent, "evidence", { follow: "true" }),
});

function suggestedJob(json: string) {
  try {
    return customRequest.parse(JSON.parse(json));
  } catch {
    throw invalidArgument("job", "The form does not name a job. Reload the page, and try again.");
  }
}

export const draftForms = [
  commentForm,
  lineCommentForm,
  mergeForm,
  updateForm,
  publishForm,
  discardForm,
  recordForm,
  measureForm,
];
