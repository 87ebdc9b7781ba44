// Running a draft's checks, after seeing what they cost.
import { draftUrl } from "../../../shared/base/console-urls.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { showDraft } from "../../internal/drafts.ts";
import * as tests from "../../tools/tests.ts";
import { PRICE_WORDING, PriceFacts, priceTests, RunButton } from "../tests/start.tsx";
import { Card, LinkButton, Notice } from "../ui/components.tsx";
import { defineForm } from "../ui/define-form.tsx";
import { pageWithForms } from "../ui/form-page.tsx";
import { Refusal, refused } from "../ui/forms.tsx";
import { projectOf, projectPage, projectUrl, runIn } from "../ui/project.tsx";
import { identityOf, sameDraft } from "./forms.tsx";

const runForm = defineForm({
  name: "drafts.runChecks",
  action: tests.run,
  current: sameDraft,
  args: ({ fields: { draft = "", credits } }) => ({ draft, maxCredits: Number(credits), waitSeconds: 0 }),
  wording: PRICE_WORDING,
  done: (_, sent) => projectUrl(sent, `drafts/${sent.c.req.param("draftId")}?follow=true#checks`),
});

async function showPrice(c: EdgeContext) {
  const project = await projectOf(c);
  const { draft } = await runIn(c, project, showDraft, { draftId: c.req.param("draftId") });
  const price = await runIn(c, project, priceTests, { targets: [], draft: draft.name }).catch(refused);
  const title = `Run the checks of ${draft.name}`;
  const frame = { tab: "Drafts", title } as const;
  if (price instanceof Refusal) {
    const notice = <Notice tone="danger">{price.failure.message}</Notice>;
    return projectPage(c, project, { ...frame, status: price.status }, notice);
  }
  const about = { draft: draft.name, credits: String(price.credits) };
  return projectPage(
    c,
    project,
    frame,
    <Card
      title={title}
      description="It tests the draft and its base, whose targets count separately, and spends no more than is shown here."
    >
      <PriceFacts {...price} />
      <runForm.Form c={c} project={project} about={about} shown={identityOf(draft)} class="actions">
        <RunButton {...price} />
        <LinkButton href={draftUrl(project, draft)}>Cancel</LinkButton>
      </runForm.Form>
    </Card>,
  );
}

export const runChecksPage = pageWithForms("/drafts/:draftId{[0-9]{1,15}}/checks", showPrice, [runForm]);
