import type { z } from "zod";
import { type EdgeContext, originOf } from "../../../shared/edge/http/edge.ts";
import { createRunner, listRunners } from "../../admin/jobs.ts";
import { revokeToken } from "../../admin/tokens.ts";
import { getIdentity } from "../../tools/browse.ts";
import { Badge, Button, Card, Field, optionsOf, Select } from "../ui/components.tsx";
import { defineForm } from "../ui/define-form.tsx";
import { queryOf } from "../ui/fields.ts";
import { pageWithForms } from "../ui/form-page.tsx";
import { isAdminRole, page } from "../ui/layout.tsx";
import { backWith, SuccessNotice } from "../ui/outcome.tsx";
import { run } from "../ui/session.ts";
import { NextPage, Records, RemoveButton } from "../ui/table.tsx";

const PATH = "/console/runners";

const STATES = {
  idle: { label: "Idle", tone: "success" },
  busy: { label: "Busy", tone: "info" },
  offline: { label: "Offline", tone: "neutral" },
} as const;

const KINDS = optionsOf({ true: "Pool", false: "Personal" });

type Runner = z.output<typeof listRunners.output>["runners"][number];

const register = defineForm({
  name: "runners.register",
  action: createRunner,
  showOnce: ({ token }, { c, fields: { name = "" } }) => ({
    title: "Runner registered",
    section: PATH,
    name,
    secret: `BONDPAD_URL=${originOf(c)} BONDPAD_RUNNER_TOKEN=${token} bondpad runner`,
    advice:
      "Run this on the machine that is to do the jobs. It holds the runner's token, and whoever has that gets the sources of the jobs that it serves.",
  }),
});

const revoke = defineForm({
  name: "runners.revoke",
  action: revokeToken,
  asks: ({ fields: { name } }) => ({
    title: `Revoke the runner ${name}?`,
    consequences:
      "Its token ends for good, on every machine that uses it. The jobs and terminals that it is running are cut off, and queued jobs wait for another runner.",
    button: "Revoke runner",
  }),
  done: backWith("revoked"),
});

function RunnerRow({ c, runner }: { c: EdgeContext; runner: Runner }) {
  const { tokenId, name, pool, registeredBy, state, engines } = runner;
  return (
    <tr>
      <td class="prose">
        <strong>{name}</strong> <Badge>{pool ? "Pool" : "Personal"}</Badge>
        <p class="hint">Registered by {registeredBy}</p>
      </td>
      <td>
        <Badge tone={STATES[state].tone}>{STATES[state].label}</Badge>
      </td>
      <td>{engines.join(", ") || <span class="muted">Known once connected</span>}</td>
      <td>
        <revoke.Form c={c} about={{ tokenId, name }}>
          <RemoveButton verb="Revoke" of={name} />
        </revoke.Form>
      </td>
    </tr>
  );
}

async function showRunners(c: EdgeContext) {
  const [{ organization }, { runners, nextCursor }] = await Promise.all([
    run(c, getIdentity),
    run(c, listRunners, queryOf(c, "cursor")),
  ]);
  const admin = isAdminRole(organization.role);
  return page(
    c,
    { title: "Runners", section: PATH },
    <>
      <p class="muted">
        A runner is a machine that runs jobs. It dials out to Bondpad and opens no port.{" "}
        {admin ? "These are all of the organization's." : "These are yours. Administrators keep the pool."}
      </p>
      <SuccessNotice c={c} />
      <Records
        caption="Runners"
        headings={["Runner", "State", "Engines", ""]}
        empty={admin ? "No runner is registered." : "You have registered no runner."}
      >
        {runners.map((runner) => (
          <RunnerRow c={c} runner={runner} />
        ))}
      </Records>
      <NextPage c={c} cursor={nextCursor} />
      <Card
        title="Register a runner"
        description="A personal runner serves the projects that you own whose execution mode is local. The pool serves those whose mode is cloud, the default."
      >
        <register.Form c={c} class="row">
          <Field label="Runner name" name="name" required maxlength={100} autocomplete="off" />
          {admin && <Select label="Kind" name="pool" options={KINDS} />}
          <Button>Register runner</Button>
        </register.Form>
      </Card>
    </>,
  );
}

export const runnersPage = pageWithForms(PATH, showRunners, [register, revoke]);
