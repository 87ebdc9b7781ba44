import type { z } from "zod";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import {
  getSingleSignOn,
  removeSingleSignOn,
  renameOrganization,
  setSingleSignOn,
} from "../../admin/organization.ts";
import { getIdentity } from "../../tools/browse.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Badge, Button, Card, Fact, Field, Form, Notice } from "../ui/components.tsx";
import { page } from "../ui/layout.tsx";
import { runsAction, SuccessNotice } from "../ui/outcome.tsx";
import { run } from "../ui/session.ts";

const PATH = "/console/admin/organization";

type Provider = z.output<typeof getSingleSignOn.output>["provider"];

export const organizationPage = consoleHandler();

organizationPage.get(PATH, async (c) => {
  const [{ provider, redirectUri }, { organization }] = await Promise.all([
    run(c, getSingleSignOn),
    run(c, getIdentity),
  ]);
  return page(
    c,
    { title: "Organization", section: PATH },
    <>
      <SuccessNotice c={c} />
      <Card
        title="Details"
        description={
          <>
            The operator needs this ID, <code>{organization.id}</code>, to recover an owner's access.
          </>
        }
      >
        <Form c={c} action={PATH} class="row">
          <Field label="Organization name" name="name" value={organization.name} required maxlength={100} />
          <Button>Rename</Button>
        </Form>
      </Card>
      <Card
        title="Single sign-on"
        description="Lets existing accounts sign in through your OpenID Connect provider, matched by email. Register Bondpad there as a web application with this redirect URI."
      >
        <dl>
          <Fact label="State">
            {provider ? (
              <>
                <Badge tone="success">On</Badge> as {provider.name}, through {provider.issuer}
              </>
            ) : (
              <Badge>Off</Badge>
            )}
          </Fact>
          <Fact label="Redirect URI">
            <code>{redirectUri}</code>
          </Fact>
        </dl>
        {organization.role === "owner" ? (
          <ProviderForm c={c} provider={provider} />
        ) : (
          <Notice>Only an owner can change the provider.</Notice>
        )}
      </Card>
      {organization.role === "owner" && provider && (
        <Card title="Turn off single sign-on" description="Sessions and sign-in links go on working.">
          <Form c={c} action={`${PATH}/sso/remove`}>
            <Button variant="danger">Remove provider</Button>
          </Form>
        </Card>
      )}
    </>,
  );
});

function ProviderForm({ c, provider }: { c: EdgeContext; provider: Provider }) {
  return (
    <Form c={c} action={`${PATH}/sso`}>
      <hr />
      <div class="columns">
        <Field
          label="Sign-in name"
          name="name"
          value={provider?.name}
          required
          pattern="[a-z0-9\-]+"
          hint="What people type on the sign-in page: a-z, 0-9 and -."
        />
        <Field
          label="Issuer"
          name="issuer"
          type="url"
          value={provider?.issuer}
          required
          hint="The provider's HTTPS URL, which is checked when you save."
        />
      </div>
      <div class="columns">
        <Field label="Client ID" name="clientId" value={provider?.clientId} required autocomplete="off" />
        <Field
          label="Client secret"
          name="clientSecret"
          type="password"
          required
          autocomplete="new-password"
          hint="It is never shown, so enter it with every change."
        />
      </div>
      <Button>Save provider</Button>
    </Form>
  );
}

organizationPage.post(PATH, runsAction(renameOrganization, ["name"], PATH));

organizationPage.post(
  `${PATH}/sso`,
  runsAction(setSingleSignOn, ["name", "issuer", "clientId", "clientSecret"], PATH),
);

organizationPage.post(`${PATH}/sso/remove`, runsAction(removeSingleSignOn, [], PATH, "sso-removed"));
