import { expect, test } from "vitest";
import { draftView } from "../../shared/slack/drafts.ts";
import { toMessage } from "../../shared/slack/message.ts";
import { changeDraft } from "../drafts/publish-helpers.ts";
import { eventually } from "../support/eventually.ts";
import { succeeded } from "../support/gateway.ts";
import { DESIGN, heldEngine, poolRunner } from "../support/jobs.ts";
import { subscribedReceiver } from "../support/receiver.ts";
import { readMessage } from "./block-kit.ts";
import { commitAll, numbered, ready, withSlack } from "./helpers.ts";

const world = withSlack();

test("a submitted draft is posted as far as the subscriber may read it, and its event holds only IDs", async () => {
  const { user, project, channel, organization } = await ready(world, DESIGN);
  await commitAll(project, "First");
  const receiver = await subscribedReceiver(project, ["draft.submitted"]);
  await user.type("subscribe draft.submitted");
  await changeDraft(project, { "top.sv": "module top; wire hidden; endmodule\n" }, "hidden");
  await poolRunner(organization, [heldEngine()]);
  succeeded(await project.call("jobs.run", { draft: "hidden", operation: "analyze", waitSeconds: 0 }));
  const submit = async (title) => succeeded(await project.call("drafts.submit", { draft: "hidden", title }));

  const { url } = await submit("Mend <!channel> hidden");
  const posted = await channel.at(1);
  expect(posted).toMatchObject({ links: [url], mentions: [] });
  expect(posted.shown).toContain("`hidden` by Owner was submitted: Mend <!channel> hidden");
  expect(posted.shown).toContain("1 check still running");
  await eventually(() => receiver.taken).toMatchObject([
    { type: "draft.submitted", data: { draftId: 1, count: 1 } },
  ]);
  expect(JSON.stringify(receiver.taken)).not.toContain("hidden");
  expect(await user.type("drafts")).toMatchObject({ links: [url], mentions: [] });

  succeeded(await organization.admin("policy/update", { deny: ["drafts.review"] }));
  await submit("Still hidden");
  expect((await channel.at(2)).shown).toContain("A draft was submitted");
  expect(JSON.stringify(channel.messages[2])).not.toContain("hidden");
});

test("a draft with many long checks fits a message, and a pass that is out of date is not green", () => {
  const long = "<@U1> & ".repeat(500);
  const check = { target: long, outcome: "passed", current: false, summary: long };
  const lists = { checks: numbered(40, () => check), warnings: numbered(9, () => long) };
  const draft = {
    draft: "fix",
    state: "submitted",
    title: long,
    author: long,
    url: "https://example.com/1",
    ...lists,
  };
  const { shown, mentions, links } = readMessage(toMessage(draftView("chip", draft)));
  expect([mentions, links]).toEqual([[], [draft.url]]);
  expect(shown).toMatch(/Out of date.*The first 10 of 40 checks/s);
  expect(shown).not.toContain("white_check_mark");
});
