import { z } from "zod";
import { CallError } from "../../../shared/base/errors.ts";
import { uuid } from "../../../shared/base/fields.ts";
import { MINUTE } from "../../../shared/base/limits.ts";
import { counted } from "../../../shared/base/text.ts";
import { consoleLink } from "../../../shared/slack/findings.ts";
import { code, join, markup } from "../../../shared/slack/markup.ts";
import type { SlackView } from "../../../shared/slack/message.ts";
import { creditsRequired } from "../../../shared/tests/overall.ts";
import { checkGuard, expectResult } from "../../internal/slack.ts";
import * as tests from "../../tools/tests.ts";
import {
  type Command,
  type CommandContext,
  inProject,
  type OpenProject,
  openProject,
  titleIn,
} from "./command.ts";

const OFFER_MINUTES = 15;

/** What a Confirm button holds. With its `operationId`, every press names the same run. */
export const testConfirmation = z.object({
  projectId: uuid,
  operationId: uuid,
  targets: z.array(z.string()),
  maxCredits: z.int(),
  expiresAt: z.number(),
});
type Offer = z.output<typeof testConfirmation>;

export const test: Command = {
  usage: "[TARGET…]",
  description: "runs the tests, once you confirm their cost",
  words: [0, 50],
  // With no credits on offer, only a run that is free starts. Any other is refused with its price.
  run: inProject((project, { words: targets }, context) =>
    startOrOffer(project, context, { operationId: crypto.randomUUID(), targets, maxCredits: 0 }),
  ),
};

export async function confirmTests(
  context: CommandContext,
  { projectId, expiresAt, ...request }: Offer,
): Promise<SlackView> {
  if (expiresAt < Date.now())
    throw new CallError("INVALID_ARGUMENT", "This offer has expired. Type /bondpad test again.");
  return startOrOffer(await openProject({ ...context, projectId }), context, request);
}

async function startOrOffer(
  project: OpenProject,
  { responseUrl }: CommandContext,
  request: Omit<Offer, "projectId" | "expiresAt">,
): Promise<SlackView> {
  const { since } = await project.call(checkGuard);
  try {
    const { runId } = await project.call(tests.run, { ...request, waitSeconds: 0 });
    await project.call(expectResult, { jobId: runId, isTestRun: true, since, responseUrl });
    return {
      title: titleIn(project, "The tests are started. Their result follows."),
      footer: join([code(`/bondpad result ${runId}`), consoleLink(project, `tests/runs/${runId}`)]),
    };
  } catch (error) {
    const required = error instanceof CallError ? (creditsRequired(error.failure) ?? 0) : 0;
    if (required <= request.maxCredits) throw error;
    return offerView(project, { ...request, maxCredits: required }, request.maxCredits > 0);
  }
}

function offerView(
  project: OpenProject,
  request: Omit<Offer, "projectId" | "expiresAt">,
  hasRisen: boolean,
): SlackView {
  const { targets, maxCredits } = request;
  const value = { ...request, projectId: project.projectId, expiresAt: Date.now() + OFFER_MINUTES * MINUTE };
  return {
    title: titleIn(
      project,
      targets.length > 0 ? markup`test ${code(targets.join(" "), 500)}` : "test all targets",
    ),
    body: [
      ...(hasRisen ? [markup`:warning: The cost has risen since the last offer, so nothing ran.`] : []),
      markup`This costs up to *${counted(maxCredits, "credit")}*. Targets that have not changed are free.`,
    ],
    footer: markup`The offer holds for ${OFFER_MINUTES} minutes, and tests the files as they are when you confirm.`,
    buttons: [{ action: "confirm", label: "Confirm", value }],
  };
}
