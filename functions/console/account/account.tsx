// One account, as an administrator manages it.
import type { Account, OrganizationRole } from "../../../shared/access/accounts.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { activateUser, deactivateUser, getUser, updateUser } from "../../admin/users.ts";
import { getIdentity } from "../../tools/browse.ts";
import { Badge, Button, Card, ConfirmButton, Field, Form, Notice, Select } from "../ui/components.tsx";
import { filled } from "../ui/fields.ts";
import { page } from "../ui/layout.tsx";
import { redirectWith, SuccessNotice } from "../ui/outcome.tsx";
import { readForm, run } from "../ui/session.ts";
import { accessCards } from "./access-cards.tsx";
import { accessRoutes } from "./access-routes.tsx";
import { ACCOUNTS, AccountState } from "./accounts.tsx";
import { ROLE_LABELS, rolesToGive } from "./labels.ts";

const ROUTE = `${ACCOUNTS}/:userId`;

async function accountOf(c: EdgeContext) {
  const account = await run(c, getUser, { userId: c.req.param("userId") ?? "" });
  return { ...account, section: ACCOUNTS, path: `${ACCOUNTS}/${account.userId}` };
}

export const accountPage = accessRoutes(ROUTE, accountOf);

accountPage.get(ROUTE, async (c) => {
  const [account, { organization }] = await Promise.all([accountOf(c), run(c, getIdentity)]);
  const { userId, name, email, role, state, path } = account;
  const mayManage = role !== "owner" || organization.role === "owner";
  const heading = (
    <>
      <h1>{name}</h1>
      <Badge tone="info">{ROLE_LABELS[role]}</Badge>
      <AccountState state={state} />
    </>
  );
  return page(
    c,
    { title: name, section: ACCOUNTS, heading },
    <>
      <p class="muted">
        {email} · <a href={`/console/admin/audit?userId=${userId}`}>Activity in the audit log</a>
      </p>
      <SuccessNotice c={c} />
      {mayManage ? (
        <Settings c={c} account={account} viewer={organization.role} />
      ) : (
        <Notice>Only an owner can manage an owner's account.</Notice>
      )}
      {mayManage && state === "active" && (
        <>
          <h2>Devices</h2>
          {await accessCards(c, path, userId)}
        </>
      )}
    </>,
  );
});

function Settings(props: { c: EdgeContext; account: Account & { path: string }; viewer: OrganizationRole }) {
  const { c, account, viewer } = props;
  return (
    <div class="columns">
      <Card title="Details">
        <Form c={c} action={account.path} class="row">
          <Field label="Name" name="name" value={account.name} required maxlength={100} autocomplete="off" />
          <Select label="Role" name="role" options={rolesToGive(viewer)} value={account.role} />
          <Button>Save</Button>
        </Form>
      </Card>
      {account.state === "active" ? (
        <Card
          title="Deactivate"
          description="Ends its sessions and tokens for good. Keeps its project roles."
        >
          <ConfirmButton c={c} action={`${account.path}/deactivate`} label="Deactivate" />
        </Card>
      ) : (
        <Card title="Activate" description="Lets it sign in again. Its earlier tokens stay ended.">
          <Form c={c} action={`${account.path}/activate`}>
            <Button>Activate</Button>
          </Form>
        </Card>
      )}
    </div>
  );
}

accountPage.post(ROUTE, async (c) => {
  const changes = filled(await readForm(c), "name", "role");
  const { userId } = await run(c, updateUser, { userId: c.req.param("userId"), ...changes });
  // Someone who has just given up their own role can no longer see this page.
  const { organization } = await run(c, getIdentity);
  return organization.role === "member"
    ? c.redirect("/console", 303)
    : redirectWith(c, `${ACCOUNTS}/${userId}`, "saved");
});

for (const [name, action] of [
  ["activate", activateUser],
  ["deactivate", deactivateUser],
] as const) {
  accountPage.post(`${ROUTE}/${name}`, async (c) => {
    await readForm(c);
    const { userId } = await run(c, action, { userId: c.req.param("userId") });
    return redirectWith(c, `${ACCOUNTS}/${userId}`, `${name}d`);
  });
}
