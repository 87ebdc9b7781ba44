// The part of the usage page that only administrators see.
import { counted, formatCount } from "../../../shared/base/text.ts";
import type { Facts } from "../../../shared/call/forms.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { getCredits, setCredits } from "../../admin/jobs.ts";
import { listUsers } from "../../admin/users.ts";
import { Badge, Button, Card, Fact, Field } from "../ui/components.tsx";
import { defineForm } from "../ui/define-form.tsx";
import { backWith } from "../ui/outcome.tsx";
import { run } from "../ui/session.ts";
import { NextPage, Records, TimeCell } from "../ui/table.tsx";

const limitFacts = (limit: number | null): Facts => ({
  "Credit limit": limit === null ? "none" : formatCount(limit),
});

export const creditsForm = defineForm({
  name: "usage.credits",
  action: setCredits,
  undoable: true,
  current: (_, { organization }) => limitFacts(organization.ledger.balance().limit),
  done: backWith("saved"),
});

/** Stands in for the name of a project or an account that is gone, or is not on its list's page. */
const ShortId = ({ id }: { id: string }) => <code title={id}>{id.slice(0, 8)}</code>;

/** An entry keeps its job's price, which is a cost only once it is charged. */
function costOf(state: string, credits: number): string {
  if (state === "refunded") return "No cost";
  return state === "charged" ? counted(credits, "credit") : `${counted(credits, "credit")} reserved`;
}

export async function creditCards(c: EdgeContext, projects: { projectId: string; name: string }[]) {
  const cursor = c.req.query("ledger");
  const [{ limit, used, reserved, left, ledger, nextCursor }, { accounts }] = await Promise.all([
    run(c, getCredits, cursor ? { cursor } : {}),
    run(c, listUsers, { limit: 50 }),
  ]);
  const names = new Map([
    ...projects.map(({ projectId, name }) => [projectId, name] as const),
    ...accounts.map(({ userId, name }) => [userId, name] as const),
  ]);
  return (
    <>
      <Card
        title="Credits"
        description="A job reserves credits when it is submitted, and gets them back if it never runs. The limit is a total, and counts those already used."
      >
        <dl>
          <Fact label="Used">{formatCount(used)}</Fact>
          <Fact label="Reserved">{formatCount(reserved)}</Fact>
          <Fact label="Left">{left === null ? "No limit" : formatCount(left)}</Fact>
        </dl>
        <div class="row">
          <creditsForm.Form c={c} shown={limitFacts(limit)} class="row">
            <Field label="Credit limit" name="limit" type="number" min="0" value={limit ?? ""} required />
            <Button>Set limit</Button>
          </creditsForm.Form>
          {limit !== null && (
            <creditsForm.Form c={c} about={{ limit: "" }} shown={limitFacts(limit)}>
              <Button variant="plain">Remove limit</Button>
            </creditsForm.Form>
          )}
        </div>
      </Card>
      <Records
        caption="Ledger"
        headings={["Job", "Submitted by", "Cost", "State", "Time"]}
        empty="No job has used credits yet."
      >
        {ledger.map(({ time, projectId, jobId, userId, operation, engine, credits, state }) => (
          <tr>
            <td class="prose">
              {names.get(projectId) ?? <ShortId id={projectId} />}
              <p class="hint">
                {operation} with {engine} · <ShortId id={jobId} />
              </p>
            </td>
            <td>{names.get(userId) ?? <ShortId id={userId} />}</td>
            <td class="nowrap">{costOf(state, credits)}</td>
            <td>
              <Badge>{state}</Badge>
            </td>
            <TimeCell value={time} />
          </tr>
        ))}
      </Records>
      <NextPage c={c} cursor={nextCursor} name="ledger" />
    </>
  );
}
