import type { Failure } from "../../../shared/base/errors.ts";
import { markup, plain } from "../../../shared/slack/markup.ts";
import type { SlackView } from "../../../shared/slack/message.ts";

const RELINK = "Your link to Bondpad has ended. Type /bondpad link to connect again.";

/** The tools' own messages name next steps that Slack does not have. */
const SLACK_MESSAGES: Partial<Record<Failure["code"], string>> = {
  UNAUTHENTICATED: RELINK,
  cloud_reauthorization_required: RELINK,
  PROJECT_NOT_FOUND:
    "You cannot use this project. Ask its owner to add you, or choose another with /bondpad use PROJECT.",
  INVALID_CURSOR: "The project has changed since that page. Type the command again.",
  ESTIMATE_STALE: "This offer has expired, or the project has changed since. Type /bondpad check again.",
  JOB_NOT_READY: "This job has not ended yet. Try again in a moment.",
};

const NOT_GRANTED =
  "Your link was not granted this. Type /bondpad link again, and for checks and tests choose Read and run.";

export function refusalView({ code, message, details }: Failure): SlackView {
  const text =
    details?.gate === "consent"
      ? NOT_GRANTED
      : (SLACK_MESSAGES[code] ??
        message
          .replace("workspace.files.list", "/bondpad ls")
          .replace("tests.list", "The console's Tests page"));
  return { title: markup`:warning: ${plain(text, 1500)}` };
}
