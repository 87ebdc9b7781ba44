// One account, as an administrator manages it.
import type { Account, OrganizationRole } from "../../../shared/access/accounts.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { getUser } from "../../admin/users.ts";
import { getIdentity } from "../../tools/browse.ts";
import { Badge, Button, Card, Field, Notice, Select } from "../ui/components.tsx";
import { pageWithForms } from "../ui/form-page.tsx";
import { page } from "../ui/layout.tsx";
import { SuccessNotice } from "../ui/outcome.tsx";
import { run } from "../ui/session.ts";
import { accessCards } from "./access-cards.tsx";
import { accessForms } from "./access-forms.tsx";
import { accountFacts, activate, changeAccount, deactivate, listSoleOwnerships } from "./account-forms.ts";
import { ACCOUNTS, AccountState } from "./accounts.tsx";
import { ROLE_LABELS, rolesToGive } from "./labels.ts";

async function showAccount(c: EdgeContext) {
  const userId = c.req.param("userId") ?? "";
  const [account, { names }, { organization }] = await Promise.all([
    run(c, getUser, { userId }),
    run(c, listSoleOwnerships, { userId }),
    run(c, getIdentity),
  ]);
  const { name, email, role, state } = account;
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
        <Settings c={c} account={account} ownedAlone={names} viewer={organization.role} />
      ) : (
        <Notice>Only an owner can manage an owner's account.</Notice>
      )}
      {mayManage && state === "active" && (
        <>
          <h2>Devices</h2>
          {await accessCards(c, userId, email)}
        </>
      )}
    </>,
  );
}

interface SettingsProps {
  c: EdgeContext;
  account: Account;
  ownedAlone: string[];
  viewer: OrganizationRole;
}

function Settings({ c, account, ownedAlone, viewer }: SettingsProps) {
  const place = { c, about: { userId: account.userId, email: account.email }, shown: accountFacts(account) };
  return (
    <div class="columns">
      <Card title="Details">
        <changeAccount.Form {...place} class="row">
          <Field label="Name" name="name" value={account.name} required maxlength={100} autocomplete="off" />
          <Select label="Role" name="role" options={rolesToGive(viewer)} value={account.role} />
          <Button>Save</Button>
        </changeAccount.Form>
      </Card>
      {account.state === "active" ? (
        <Card
          title="Deactivate"
          description="Ends its sessions and tokens for good. Keeps its project roles."
        >
          <deactivate.Form {...place} shown={accountFacts(account, ownedAlone)}>
            <Button variant="danger">Deactivate</Button>
          </deactivate.Form>
        </Card>
      ) : (
        <Card title="Activate" description="Lets it sign in again. Its earlier tokens stay ended.">
          <activate.Form {...place}>
            <Button>Activate</Button>
          </activate.Form>
        </Card>
      )}
    </div>
  );
}

export const accountPage = pageWithForms(`${ACCOUNTS}/:userId`, showAccount, [
  changeAccount,
  activate,
  deactivate,
  ...accessForms,
]);
