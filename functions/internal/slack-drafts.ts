import { z } from "zod";
import { draftUrl } from "../../shared/base/console-urls.ts";
import { CallError } from "../../shared/base/errors.ts";
import { reviewOf } from "../../shared/drafts/review/review.ts";
import { defineInternalAction } from "../../shared/edge/actions/internal.ts";
import { submittedDraft } from "../../shared/slack/drafts.ts";

/** What a channel is told of a submitted draft. An event names it by its ID, which no later draft takes. */
export const readDraft = defineInternalAction({
  name: "slack.draft",
  opensWith: "drafts.review",
  role: "viewer",
  input: { draftId: z.int(), inGeneration: z.int() },
  output: submittedDraft,
  *run({ draftId, inGeneration }, { workspace, principal, call }) {
    workspace.guard.checkGeneration(inGeneration);
    const draft = workspace.drafts.findWithId(draftId);
    if (!draft) throw new CallError("NOT_FOUND", "This draft is no longer kept.");
    const { name, state, title, author } = draft;
    const url = call.origin + draftUrl(principal, draft);
    const { checks, warnings } = yield* reviewOf(workspace, draft);
    return { draft: name, state, title, author: author.user.name, url, checks, warnings };
  },
});
