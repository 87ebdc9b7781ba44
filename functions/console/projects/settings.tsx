import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { describeSession } from "../../admin/sessions.ts";
import { getIdentity } from "../../tools/browse.ts";
import { getSource } from "../../tools/projects.ts";
import { pageWithForms } from "../ui/form-page.tsx";
import { mayManage, projectOf, projectPage, runIn } from "../ui/project.tsx";
import { run } from "../ui/session.ts";
import { Protection, protectionForm } from "./protection-card.tsx";
import { RequiredReview } from "./review-card.tsx";
import { rtlCard, rtlForm } from "./rtl-card.tsx";
import { Details, Removal, Source } from "./settings-cards.tsx";
import { settingsForms } from "./settings-forms.ts";

async function showSettings(c: EdgeContext) {
  const project = await projectOf(c);
  const [{ organization }, session, source, rtl] = await Promise.all([
    run(c, getIdentity),
    run(c, describeSession),
    runIn(c, project, getSource),
    project.role && rtlCard(c, project),
  ]);
  const manages = mayManage(project, organization.role);
  const view = { c, project };
  return projectPage(
    c,
    project,
    { tab: "Settings" },
    <>
      <Details {...view} editable={manages} />
      <Protection {...view} {...session} />
      <RequiredReview {...view} />
      <Source {...view} {...source} />
      {rtl}
      {manages && <Removal {...view} name="reset" />}
      {manages && <Removal {...view} name="delete" />}
    </>,
  );
}

export const settingsPages = pageWithForms("/settings", showSettings, [
  ...settingsForms,
  protectionForm,
  rtlForm,
]);
