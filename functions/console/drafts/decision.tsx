// The end of a draft's page: comment, return, update, merge or discard.
import { counted } from "../../../shared/base/text.ts";
import { isInformation } from "../../../shared/drafts/review/information.ts";
import { MAX_COMMENT_LENGTH } from "../../../shared/drafts/review/notes.ts";
import { Button, Card, Notice, TextArea } from "../ui/components.tsx";
import { isCleanPass, tallyOfChecks } from "../views/checks.tsx";
import { visible } from "../views/visible.tsx";
import {
  commentForm,
  contentOf,
  discardForm,
  mergeFactsOf,
  mergeForm,
  publishForm,
  updateForm,
} from "./forms.tsx";
import { mayAct, type ReviewProps } from "./parts.tsx";

const MAX_CONFLICTS_SHOWN = 50;

export function Conflicts({ review: { conflicts } }: ReviewProps) {
  if (conflicts.length === 0) return null;
  return (
    <Notice tone="danger">
      <strong>It cannot be merged, because of conflicts in {counted(conflicts.length, "file")}</strong>
      <ul class="prose">
        {conflicts.slice(0, MAX_CONFLICTS_SHOWN).map(({ path, kind, inDraft }) => (
          <li>
            <code>{visible(path)}</code>:{" "}
            {inDraft ? "left unresolved in the draft" : "against the saved files"} (
            {kind.replaceAll("_", "/")})
          </li>
        ))}
      </ul>
      <p>
        Its author or an owner can <a href="#decision">update the draft</a>, which marks the conflicts in its
        files. Then its author resolves them there.
      </p>
    </Notice>
  );
}

function Comment({ c, project, review: { draft } }: ReviewProps) {
  return (
    <Card title="Your review">
      <commentForm.Form c={c} project={project} about={{ draft: draft.name }} shown={contentOf(draft)}>
        <TextArea
          label="Comment"
          name="text"
          rows={4}
          maxlength={MAX_COMMENT_LENGTH}
          required
          hint="The assistant reads all comments with drafts.review."
        />
        <div class="actions">
          <Button variant="plain">Comment</Button>
          {draft.state === "submitted" && (
            <Button variant="plain" name="returns" value="true">
              Return with this comment
            </Button>
          )}
        </div>
      </commentForm.Form>
    </Card>
  );
}

type DecisionProps = ReviewProps & { hasSource: boolean };

function Merge({ c, project, review, hasSource }: DecisionProps) {
  const { draft, checks, warnings, conflicts, isBehind, otherBranch, isOwn, totalFiles } = review;
  const [place, about] = [{ c, project, shown: contentOf(draft) }, { draft: draft.name }];
  const canMerge = conflicts.length === 0 && otherBranch === undefined && totalFiles > 0;
  const judged = checks.filter((check) => !isInformation(check));
  const doubts = judged.every(isCleanPass) ? warnings : [`Checks: ${tallyOfChecks(checks)}.`, ...warnings];
  const isClean = doubts.length === 0;
  const tone = judged.some(({ outcome }) => outcome === "failed")
    ? "danger"
    : isClean
      ? "success"
      : "warning";
  return (
    <Card title="Merge" description={`As one commit on ${draft.baseBranch}, with the title and text above.`}>
      <div class={`notice tone-${tone}`}>
        <a href="#checks">Checks</a>: {tallyOfChecks(checks).toLowerCase()}.{" "}
        {warnings.length > 0 && <a href="#warnings">Read {counted(warnings.length, "warning")} first.</a>}
        {conflicts.length > 0 && " It has conflicts."}
        {draft.state === "open" && " It is not waiting for a review, so its author may still be at work."}
      </div>
      <div class="actions">
        {canMerge && (
          <mergeForm.Form
            {...place}
            about={{ ...about, draftVersion: draft.version, doubts: doubts.join("\n") }}
            shown={mergeFactsOf(draft, checks, isBehind)}
          >
            <Button variant={isClean ? "primary" : "plain"}>Merge</Button>
          </mergeForm.Form>
        )}
        {isOwn && isBehind && otherBranch === undefined && (
          <updateForm.Form {...place} about={{ ...about, conflicts: conflicts.length > 0 ? "true" : "" }}>
            <Button variant="plain">Update from the saved files</Button>
          </updateForm.Form>
        )}
        {isOwn && hasSource && totalFiles > 0 && (
          <publishForm.Form {...place} about={about}>
            <Button variant="plain">{draft.requestUrl ? "Publish again" : "Publish"}</Button>
          </publishForm.Form>
        )}
        {isOwn && (
          <discardForm.Form {...place} about={about}>
            <Button variant="danger">Discard</Button>
          </discardForm.Form>
        )}
      </div>
    </Card>
  );
}

export function Decision(props: DecisionProps) {
  const { draft, isOwn, isOpenToComments } = props.review;
  if (!mayAct(props)) return null;
  return (
    <div class="columns" id="decision">
      {isOpenToComments && <Comment {...props} />}
      {(isOwn || draft.state === "submitted") && <Merge {...props} />}
    </div>
  );
}
