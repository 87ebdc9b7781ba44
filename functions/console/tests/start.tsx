// Starting a test run, after seeing what it costs.
import { z } from "zod";
import { counted, formatCount } from "../../../shared/base/text.ts";
import { inDraft } from "../../../shared/drafts/store/chosen-files.ts";
import { defineInternalAction } from "../../../shared/edge/actions/internal.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { priceRun, runTermsOf } from "../../../shared/tests/start-run.ts";
import * as tests from "../../tools/tests.ts";
import { Button, Card, Fact, LinkButton, Notice } from "../ui/components.tsx";
import { defineForm } from "../ui/define-form.tsx";
import { pageWithForms } from "../ui/form-page.tsx";
import { Refusal, refused } from "../ui/forms.tsx";
import { projectOf, projectPage, projectUrl, runIn } from "../ui/project.tsx";

export const priceTests = defineInternalAction({
  name: "tests.price",
  opensWith: "tests.run",
  role: "runtime",
  input: { targets: z.array(z.string().min(1).max(300)).max(1), ...inDraft },
  output: z.object({
    credits: z.int(),
    creditsLeft: z.int().nullable(),
    fresh: z.int(),
    cached: z.int(),
    notRun: z.int(),
  }),
  prepare: runTermsOf,
  *run(request, context, terms) {
    return yield* priceRun(request, context, terms);
  },
});

const targetsOf = (target: string | undefined) => (target ? [target] : []);

export const PRICE_WORDING = {
  INSUFFICIENT_CREDITS:
    "Nothing ran: it costs more than the page showed, or than the organization has left. These are the figures now. An administrator can raise the limit.",
};

type Price = z.output<typeof priceTests.output>;

export function PriceFacts({ credits, creditsLeft, fresh, cached, notRun }: Price) {
  return (
    <dl>
      <Fact label="To run">{counted(fresh, "target")}</Fact>
      {cached > 0 && <Fact label="Unchanged, and free">{counted(cached, "target")}</Fact>}
      {notRun > 0 && <Fact label="Cannot run">{counted(notRun, "target")}</Fact>}
      <Fact label="Cost">{counted(credits, "credit")}</Fact>
      <Fact label="Credits left">{creditsLeft === null ? "No limit" : formatCount(creditsLeft)}</Fact>
    </dl>
  );
}

export const RunButton = ({ credits }: Price) => (
  <Button>{credits > 0 ? `Run for ${counted(credits, "credit")}` : "Run for free"}</Button>
);

const startForm = defineForm({
  name: "tests.start",
  action: tests.run,
  args: ({ fields }) => ({
    targets: targetsOf(fields.target),
    maxCredits: Number(fields.credits),
    waitSeconds: 0,
  }),
  wording: PRICE_WORDING,
  done: ({ runId }, sent) => projectUrl(sent, `tests/runs/${runId}`),
});

async function showPrice(c: EdgeContext) {
  const [project, target = ""] = [await projectOf(c), c.req.query("target")];
  const price = await runIn(c, project, priceTests, { targets: targetsOf(target) }).catch(refused);
  const title = `Run ${target || "all targets"}`;
  const frame = { tab: "Tests", title } as const;
  if (price instanceof Refusal) {
    const notice = <Notice tone="danger">{price.failure.message}</Notice>;
    return projectPage(c, project, { ...frame, status: price.status }, notice);
  }
  return projectPage(
    c,
    project,
    frame,
    <Card title={title} description="It tests the saved files, and spends no more than is shown here.">
      <PriceFacts {...price} />
      <startForm.Form
        c={c}
        project={project}
        about={{ target, credits: String(price.credits) }}
        class="actions"
      >
        <RunButton {...price} />
        <LinkButton href={projectUrl(project, "tests")}>Cancel</LinkButton>
      </startForm.Form>
    </Card>,
  );
}

export const startTestsPage = pageWithForms("/tests/new", showPrice, [startForm]);
