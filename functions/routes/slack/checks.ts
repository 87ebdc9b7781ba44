import { z } from "zod";
import { CallError } from "../../../shared/base/errors.ts";
import { uuid } from "../../../shared/base/fields.ts";
import { byteSize } from "../../../shared/base/limits.ts";
import { counted, formatCount } from "../../../shared/base/text.ts";
import {
  consoleLink,
  findingLine,
  FINDINGS_A_PAGE,
  resultView,
  skippedLines,
} from "../../../shared/slack/findings.ts";
import { code, join, markup, plain } from "../../../shared/slack/markup.ts";
import type { SlackView } from "../../../shared/slack/message.ts";
import { endedRun, testRunView } from "../../../shared/slack/test-runs.ts";
import { checkGuard, expectResult } from "../../internal/slack.ts";
import { searchDiagnostics } from "../../tools/diagnostics.ts";
import { estimate, result as resultTool, submit } from "../../tools/jobs.ts";
import { result as testResult } from "../../tools/tests.ts";
import { type Command, type CommandContext, inProject, openProject, titleIn } from "./command.ts";

export const diagnostics: Command = {
  usage: "[error|warning|info]",
  description: "lists diagnostics, newest first",
  words: [0, 1],
  repeatable: true,
  run: inProject(async (project, { words: [typed], position }) => {
    const severity = typed?.toLowerCase().replace(/s$/, "");
    const { records, nextCursor } = await project.call(searchDiagnostics, {
      severity,
      cursor: position,
      limit: FINDINGS_A_PAGE,
    });
    return {
      title: titleIn(project, "diagnostics", records.length === 0 && "None."),
      body: records.map((record) => findingLine(record, project)),
      footer: consoleLink(project, "diagnostics"),
      next: nextCursor,
    };
  }),
};

/** What a Confirm button holds. */
export const confirmation = z.object({
  projectId: uuid,
  estimateId: uuid,
  offerId: uuid,
  policyId: uuid,
  policyVersion: z.int(),
  manifestVersion: z.string(),
});

export const check: Command = {
  usage: "[BRANCH] [top=MODULE]",
  description: "lints the design, once you confirm its cost",
  words: [0, 2],
  run: inProject(async (project, { words }) => {
    const top = words.find((word) => word.startsWith("top="))?.slice("top=".length);
    const [ref, extra] = words.filter((word) => !word.startsWith("top="));
    if (extra)
      throw new CallError("INVALID_ARGUMENT", "check takes one branch. Name a module as top=MODULE.");
    const made = await project.call(estimate, { ref, top });
    const { estimateId, offers, policy, manifestVersion, sources, creditsLeft, commit } = made;
    const [offer] = offers;
    const title = titleIn(project, markup`check ${code(made.top)}`, ref && markup`in ${code(ref)}`);
    if (!offer) return { title, body: [markup`:warning: ${made.reason ?? "No runner offers it."}`] };

    const { projectId } = project;
    const value = {
      projectId,
      estimateId,
      offerId: offer.offerId,
      policyId: policy.id,
      policyVersion: policy.version,
      manifestVersion,
    };
    const left = creditsLeft === null ? "" : `, of ${formatCount(creditsLeft)} left`;
    return {
      title,
      body: [
        markup`${offer.engine} reads ${counted(sources.files, "file")} (${byteSize(sources.bytes)}) for *${counted(offer.credits, "credit")}*${left}.`,
        ...skippedLines("Would skip", made.skipped),
        ...made.notes.slice(0, 5).map((note) => findingLine(note, commit ? undefined : project)),
        markup`>${plain(policy.text, 2900)}`,
      ],
      footer: markup`The offer holds for 15 minutes.`,
      buttons: [{ action: "confirm", label: "Confirm", value }],
    };
  }),
};

/** The estimate's ID is also the job's, so every press names the same job. */
export async function confirm(
  context: CommandContext,
  { projectId, ...submission }: z.output<typeof confirmation>,
): Promise<SlackView> {
  const project = await openProject({ ...context, projectId });
  const jobId = submission.estimateId;
  const { since } = await project.call(checkGuard);
  await project.call(expectResult, { jobId, since, responseUrl: context.responseUrl });
  const { top, engine } = await project.call(submit, { ...submission, jobId });
  return {
    title: titleIn(
      project,
      markup`The check of ${code(top)} with ${engine} is submitted. Its result follows.`,
    ),
    footer: join([code(`/bondpad result ${jobId}`), consoleLink(project, `jobs/${jobId}`)]),
  };
}

export const result: Command = {
  usage: "JOB",
  description: "shows the result of a job or a test run again",
  words: [1, 1],
  repeatable: true,
  run: inProject(async (project, { words: [id], position }) => {
    try {
      return resultView(project, await project.call(resultTool, { jobId: id, offset: position }));
    } catch (noJob) {
      if (!isRefusal(noJob, "NOT_FOUND")) throw noJob;
      const run = await endedRun((args) => project.call(testResult, args), id).catch((error: unknown) => {
        throw isRefusal(error, "NOT_FOUND", "TOOL_NOT_AVAILABLE") ? noJob : error;
      });
      return testRunView(project, run);
    }
  }),
};

const isRefusal = (error: unknown, ...codes: string[]) =>
  error instanceof CallError && codes.includes(error.failure.code);
