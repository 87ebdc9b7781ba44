import { join, link, plain } from "../../../shared/slack/markup.ts";
import { listDrafts } from "../../tools/drafts.ts";
import { type Command, inProject, titleIn } from "./command.ts";

const MAX_DRAFTS_SHOWN = 20;

export const drafts: Command = {
  usage: "",
  description: "lists the drafts that wait for review",
  words: [0, 0],
  repeatable: true,
  run: inProject(async (project) => {
    const { drafts: waiting } = await project.call(listDrafts, { state: "submitted" });
    return {
      title: titleIn(
        project,
        waiting.length > 0 ? "These drafts wait for review." : "No draft waits for review.",
      ),
      body: waiting
        .slice(0, MAX_DRAFTS_SHOWN)
        .map(({ draft, title, user, url }) =>
          join([link(url, draft), title && plain(title, 200), plain(user.name, 80)]),
        ),
      footer: join([
        waiting.length > MAX_DRAFTS_SHOWN && `The newest ${MAX_DRAFTS_SHOWN}. The console has the rest.`,
      ]),
    };
  }),
};
