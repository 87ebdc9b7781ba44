import type { z } from "zod";
import { settle } from "../../../shared/base/errors.ts";
import type { Facts } from "../../../shared/call/forms.ts";
import { type EdgeContext, originOf, requestIdOf } from "../../../shared/edge/http/edge.ts";
import { providerCallbackUrl, PROVIDERS_PAGE } from "../../../shared/providers/authorization.ts";
import { installUrl } from "../../../shared/providers/github.ts";
import {
  findHost,
  LABELS,
  provider,
  type ProviderName,
  variablesOf,
} from "../../../shared/providers/hosts.ts";
import { beginConnecting, disconnectProvider } from "../../admin/providers.ts";
import { listProviderInstallations, listProviders } from "../../tools/members.ts";
import { Badge, Button, Card, LinkButton, Notice, Time } from "../ui/components.tsx";
import { defineForm, readNow } from "../ui/define-form.tsx";
import { continueTo } from "../ui/layout.tsx";
import { withOutcome } from "../ui/outcome.tsx";
import { run } from "../ui/session.ts";
import { Table } from "../ui/table.tsx";

type Connected = z.output<typeof listProviders.output>["connections"][number];

const APPS = { github: "a GitHub App", gitlab: "an OAuth application" };

export const connectForm = defineForm({
  name: "providers.connect",
  action: beginConnecting,
  done({ url }, { c, fields }) {
    const label = LABELS[provider.parse(fields.provider)];
    return continueTo(c, url, `Connecting ${label}`, label);
  },
});

export const disconnectForm = defineForm({
  name: "providers.disconnect",
  action: disconnectProvider,
  current(about, context): Facts {
    const found = readNow(listProviders, context).connections.find(
      (each) => each.provider === about.provider,
    );
    return found ? { Account: found.account } : {};
  },
  done: ({ revoked }) => withOutcome(PROVIDERS_PAGE, revoked ? "disconnected" : "forgotten"),
});

function NotSetUp({ c, name }: { c: EdgeContext; name: ProviderName }) {
  const { clientId, clientSecret } = variablesOf(name);
  return (
    <Card title={LABELS[name]} description={<Badge>Not set up</Badge>}>
      <p>
        The operator of this deployment must register {APPS[name]} with the callback URL below, then set{" "}
        <code>{clientId}</code> and <code>{clientSecret}</code>.
      </p>
      <code class="secret">{providerCallbackUrl(originOf(c), name)}</code>
    </Card>
  );
}

async function installations(c: EdgeContext) {
  const listed = await settle(requestIdOf(c), () => run(c, listProviderInstallations));
  if (listed.error) return <Notice tone="warning">{listed.error.message}</Notice>;
  if (listed.value.installations.length === 0) {
    return (
      <Notice>The app is installed on none of your accounts, so it reaches no private repository.</Notice>
    );
  }
  return (
    <>
      <Table caption="Installations" headings={["Installed on", "Repositories"]}>
        {listed.value.installations.map(({ account, repositorySelection, suspended }) => (
          <tr>
            <td>
              {account} {suspended && <Badge tone="warning">Suspended</Badge>}
            </td>
            <td>{repositorySelection === "all" ? "All" : "Selected"}</td>
          </tr>
        ))}
      </Table>
      {listed.value.nextPage && (
        <p class="hint">
          These are the first. <code>providers.installations</code> lists them all.
        </p>
      )}
    </>
  );
}

function State({ connected }: { connected: Connected | undefined }) {
  if (!connected) return <Badge>Not connected</Badge>;
  if (connected.reconnectRequired) return <Badge tone="warning">Expired or revoked</Badge>;
  return <Badge tone="success">Connected</Badge>;
}

export async function providerCard(c: EdgeContext, name: ProviderName, connected: Connected | undefined) {
  const host = findHost(c.env, name);
  if (!host) return <NotSetUp c={c} name={name} />;
  const works = connected && !connected.reconnectRequired;
  const place = { c, at: PROVIDERS_PAGE, about: { provider: name } };
  const hasInstallations = works && name === "github";
  const install = hasInstallations && installUrl(c.env, host);
  const description = (
    <>
      <State connected={connected} /> {new URL(host.url).host}
    </>
  );
  return (
    <Card title={LABELS[name]} description={description}>
      {connected && (
        <p>
          As <strong>{connected.account}</strong>, since <Time value={connected.connectedAt} />
        </p>
      )}
      {hasInstallations && (await installations(c))}
      <div class="actions">
        <connectForm.Form {...place}>
          <Button variant={works ? "plain" : "primary"}>
            {connected ? "Reconnect" : `Connect ${LABELS[name]}`}
          </Button>
        </connectForm.Form>
        {install && <LinkButton href={install}>Install the app</LinkButton>}
        {connected && (
          <disconnectForm.Form {...place} shown={{ Account: connected.account }}>
            <Button variant="danger" aria-label={`Disconnect ${LABELS[name]}`}>
              Disconnect
            </Button>
          </disconnectForm.Form>
        )}
      </div>
    </Card>
  );
}
