import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { getIdentity } from "../../tools/browse.ts";
import { getSettings } from "../../tools/files.ts";
import { getSource } from "../../tools/projects.ts";
import { consoleHandler } from "../ui/app.tsx";
import { type Fields, handleForm, type Refusal } from "../ui/forms.tsx";
import { mayManage, projectOf, projectPage, projectUrl, runIn } from "../ui/project.tsx";
import { run } from "../ui/session.ts";
import { RequiredReview } from "./review-card.tsx";
import { Details, Nda, Removal, Rtl, Source } from "./settings-cards.tsx";
import { changes } from "./settings-changes.ts";

async function showSettings(c: EdgeContext, refusal?: Refusal) {
  const project = await projectOf(c);
  const [{ organization }, source, settings] = await Promise.all([
    run(c, getIdentity),
    runIn(c, project, getSource),
    project.role && runIn(c, project, getSettings),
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
      {settings && <Rtl {...view} {...settings} />}
      {manages && <Removal {...view} name="reset" />}
      {manages && <Removal {...view} name="delete" />}
    </>,
  );
}

export const settingsPages = consoleHandler().get("/settings", (c) => showSettings(c));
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
