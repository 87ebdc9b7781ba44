import type { Account } from "../../../shared/access/accounts.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { listUsers } from "../../admin/users.ts";
import { getIdentity } from "../../tools/browse.ts";
import { Badge, Button, Card, Field, Select } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { pageWithForms } from "../ui/form-page.tsx";
import { page } from "../ui/layout.tsx";
import { run } from "../ui/session.ts";
import { NextPage, Table } from "../ui/table.tsx";
import { newAccount } from "./account-forms.ts";
import { ROLE_LABELS, rolesToGive } from "./labels.ts";

export const ACCOUNTS = "/console/admin/accounts";

export const AccountState = ({ state }: Pick<Account, "state">) =>
  state === "active" ? <Badge tone="success">Active</Badge> : <Badge>Deactivated</Badge>;

async function showAccounts(c: EdgeContext) {
  const [{ accounts, nextCursor }, { organization }] = await Promise.all([
    run(c, listUsers, queryOf(c, "cursor")),
    run(c, getIdentity),
  ]);
  return page(
    c,
    { title: "Accounts", section: ACCOUNTS },
    <>
      <Card
        title="New account"
        description="You get a sign-in link to pass on. Members see only the projects that they create or are added to. Administrators also manage accounts and the policy."
      >
        <newAccount.Form c={c} class="row">
          <Field label="Name" name="name" required maxlength={100} autocomplete="off" />
          <Field label="Email" name="email" type="email" required autocomplete="off" />
          <Select label="Role" name="role" options={rolesToGive(organization.role)} />
          <Button>Create account</Button>
        </newAccount.Form>
      </Card>
      <Table caption="Accounts" headings={["Account", "Role", "State"]}>
        {accounts.map(({ userId, name, email, role, state }) => (
          <tr>
            <th scope="row">
              <a href={`${ACCOUNTS}/${userId}`}>{name}</a>
              <p class="hint">{email}</p>
            </th>
            <td>{ROLE_LABELS[role]}</td>
            <td>
              <AccountState state={state} />
            </td>
          </tr>
        ))}
      </Table>
      <NextPage c={c} cursor={nextCursor} />
    </>,
  );
}

export const accountsPage = pageWithForms(ACCOUNTS, showAccounts, [newAccount]);
