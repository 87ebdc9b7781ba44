import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { getIdentity } from "../../tools/browse.ts";
import { getSource } from "../../tools/projects.ts";
import { pageWithForms } from "../ui/form-page.tsx";
import { type Fields, handleForm, type Refusal } from "../ui/forms.tsx";
import { mayManage, projectOf, projectPage, projectUrl, runIn } from "../ui/project.tsx";
import { run } from "../ui/session.ts";
import { RequiredReview } from "./review-card.tsx";
import { rtlCard, rtlForm } from "./rtl-card.tsx";
import { Details, Nda, Removal, Source } from "./settings-cards.tsx";
import { changes } from "./settings-changes.ts";

async function showSettings(c: EdgeContext, refusal?: Refusal) {
  const project = await projectOf(c);
  const [{ organization }, source, rtl] = await Promise.all([
    run(c, getIdentity),
    runIn(c, project, getSource),
    project.role && rtlCard(c, project),
  ]);
  const manages = mayManage(project, organization.role);
  const view = { c, project, refusal };
  return projectPage(
    c,
    project,
    { tab: "Settings", status: refusal?.status },
    <>
      <Details {...view} editable={manages} />
      <Nda {...view} />
      <RequiredReview {...view} />
      <Source {...view} {...source} />
      {rtl}
      {manages && <Removal {...view} name="reset" />}
      {manages && <Removal {...view} name="delete" />}
    </>,
  );
}

export const settingsPages = pageWithForms("/settings", showSettings, [rtlForm]);
for (const [form, change] of Object.entries(changes)) {
  settingsPages.post(`/settings/${form}`, (c) => {
    const handle = async (fields: Fields) => {
      const project = await projectOf(c);
      await change(c, project, fields);
      return form === "delete"
        ? "/console?done=delete"
        : projectUrl(project, `settings?done=${form}#${form}`);
    };
    return handleForm(c, form, handle, showSettings);
  });
}
