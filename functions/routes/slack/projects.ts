import { projectUrl } from "../../../shared/base/console-urls.ts";
import { CallError } from "../../../shared/base/errors.ts";
import { clip } from "../../../shared/base/text.ts";
import { consoleLink } from "../../../shared/slack/findings.ts";
import { code, join, link, markup } from "../../../shared/slack/markup.ts";
import { callAction } from "../../internal/calls.ts";
import { useProject } from "../../internal/slack.ts";
import { listProjects } from "../../tools/browse.ts";
import { type Command, type CommandContext, openProject } from "./command.ts";

export const projects: Command = {
  usage: "[TEXT]",
  description: "lists your projects",
  words: [0, Infinity],
  repeatable: true,
  async run(context, { rest, position }) {
    const found = await callAction(context.caller, listProjects, { query: rest, after: position, limit: 15 });
    const body = found.projects.map((project) =>
      join([
        code(project.slug),
        link(context.caller.origin + projectUrl(project, project.role ? "files" : "members"), project.name),
        project.role ?? "no role",
        project.projectId === context.projectId && markup`*this channel's*`,
      ]),
    );
    return {
      title: body.length > 0 ? markup`*Projects*` : markup`You have no such project.`,
      body,
      next: found.nextCursor,
    };
  },
};

/** Finds a project by its slug, or else by its name if only one project has that name. */
async function findProject(context: CommandContext, typed: string) {
  const wanted = typed.toLowerCase();
  const near = [];
  let after: string | undefined;
  do {
    const page = await callAction(context.caller, listProjects, { query: typed, after, limit: 50 });
    near.push(...page.projects);
    after = page.nextCursor ?? undefined;
  } while (after && !near.some(({ slug }) => slug === wanted));
  const named = near.filter(({ name }) => name.toLowerCase() === wanted);
  const project = near.find(({ slug }) => slug === wanted) ?? (named.length === 1 ? named[0] : undefined);
  if (project) return project;
  const slugs = near.slice(0, 5).map(({ slug }) => slug);
  const advice = slugs.length > 0 ? `Did you mean ${slugs.join(" or ")}?` : "/bondpad projects lists yours.";
  throw new CallError("NOT_FOUND", `You have no project ${clip(typed)}. ${advice}`);
}

export const use: Command = {
  usage: "[PROJECT]",
  description: "chooses this channel's project, for everyone in it",
  words: [0, Infinity],
  async run(context, { words }) {
    let { projectId } = context;
    if (words.length > 0) {
      ({ projectId } = await findProject(context, words.join(" ")));
      await callAction(context.caller, useProject, { projectId, channelId: context.channelId });
    }
    const project = await openProject({ ...context, projectId });
    return {
      title: markup`This channel uses ${code(project.slug)} ${consoleLink(project, "files", project.name)}.`,
      ...(project.ndaProtected && {
        footer: markup`It is under NDA protection, so Slack gets none of its content.`,
      }),
    };
  },
};
