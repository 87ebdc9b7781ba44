import { Badge, Button } from "../ui/components.tsx";
import type { PageProps } from "../ui/project.tsx";
import { section } from "./settings-cards.tsx";
import { reviewFacts, reviewForm } from "./settings-forms.ts";

export function RequiredReview(view: PageProps) {
  const { reviewRequired = false, role } = view.project;
  const card = section(view, "review", "Saved. It holds from the very next call.");
  return card(
    "Required review",
    "While it is on, assistants, tokens and Slack can change only drafts, which a person merges here.",
    <>
      <p>They cannot:</p>
      <ul>
        <li>change the saved files or the settings, undo a change, or merge a draft</li>
        <li>stage, commit, merge or switch branch</li>
        <li>push to this project with Git, or push any branch but the current one to its source</li>
        <li>use a terminal: open ones are closed, and what they had not saved is listed as unsaved</li>
        <li>reset or delete the project, clear its change log, or change its source</li>
      </ul>
      <p>
        They can still read, run jobs and tests, publish a draft, and manage members as their role allows.
        Hooks still follow the source, and members still do everything in this console. So does whoever holds
        an admin token, through a sign-in link: they can merge drafts and edit here, but can neither switch
        this off nor change the identity provider. A token can still add an owner, who could switch it off
        after a single sign-on.
      </p>
      <div class="toolbar">
        <p>
          Required review is{" "}
          <Badge tone={reviewRequired ? "warning" : "neutral"}>{reviewRequired ? "on" : "off"}</Badge>
        </p>
        {role === "owner" ? (
          <reviewForm.Form {...view} shown={reviewFacts(view.project)}>
            <Button
              name="required"
              value={String(!reviewRequired)}
              variant={reviewRequired ? "danger" : "primary"}
            >
              {reviewRequired ? "Stop requiring review" : "Require review"}
            </Button>
          </reviewForm.Form>
        ) : (
          <p class="muted">Only an owner of the project can change that.</p>
        )}
      </div>
    </>,
  );
}
