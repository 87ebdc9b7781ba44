import type { z } from "zod";
import type { Facts } from "../../../shared/call/forms.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import {
  getSingleSignOn,
  removeSingleSignOn,
  renameOrganization,
  setSingleSignOn,
} from "../../admin/organization.ts";
import { getIdentity } from "../../tools/browse.ts";
import { Badge, Button, Card, Fact, Field, Notice } from "../ui/components.tsx";
import { defineForm, readNow } from "../ui/define-form.tsx";
import { pageWithForms } from "../ui/form-page.tsx";
import { Checkbox } from "../ui/forms.tsx";
import { page } from "../ui/layout.tsx";
import { backWith, SuccessNotice } from "../ui/outcome.tsx";
import { run } from "../ui/session.ts";

const PATH = "/console/admin/organization";

type Provider = z.output<typeof getSingleSignOn.output>["provider"];

const rename = defineForm({
  name: "organization.rename",
  action: renameOrganization,
  undoable: true,
  current: (_, { organization }) => ({ Name: organization.policy.record().name }),
  done: backWith("saved"),
});

const providerFacts = (provider: Provider): Facts =>
  provider
    ? {
        "Sign-in name": provider.name,
        Issuer: provider.issuer,
        "Client ID": provider.clientId,
        "Unconfirmed addresses": provider.trustEmails ? "trusted" : "refused",
      }
    : {};

const saveProvider = defineForm({
  name: "organization.sso",
  action: setSingleSignOn,
  undoable: true,
  secretFields: ["clientSecret"],
  args: ({ typed, fields }) => ({ ...fields, trustEmails: typed.has("trustEmails") }),
  current: (_, context) => providerFacts(readNow(getSingleSignOn, context).provider),
  wording: { SLUG_TAKEN: { field: "name" } },
  done: backWith("saved"),
});

const removeProvider = defineForm({
  name: "organization.remove-sso",
  action: removeSingleSignOn,
  current: (_, context) => providerFacts(readNow(getSingleSignOn, context).provider),
  asks: () => ({
    title: "Turn off single sign-on?",
    consequences:
      "The client secret is forgotten. Whoever is signed out then needs a sign-in link from an administrator.",
    button: "Remove provider",
  }),
  done: backWith("sso-removed"),
});

async function showOrganization(c: EdgeContext) {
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
        <rename.Form c={c} shown={{ Name: organization.name }} class="row">
          <Field label="Organization name" name="name" value={organization.name} required maxlength={100} />
          <Button>Rename</Button>
        </rename.Form>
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
          <removeProvider.Form c={c} shown={providerFacts(provider)}>
            <Button variant="danger">Remove provider</Button>
          </removeProvider.Form>
        </Card>
      )}
    </>,
  );
}

function ProviderForm({ c, provider }: { c: EdgeContext; provider: Provider }) {
  return (
    <saveProvider.Form c={c} shown={providerFacts(provider)}>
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
      <Checkbox
        label="Trust addresses that the provider does not confirm"
        name="trustEmails"
        checked={provider?.trustEmails ?? false}
      />
      <p class="muted">
        For Entra ID without the claim xms_edov. Whoever can set an address there can then take the account
        that has it here, so tick this only if none but your administrators can.
      </p>
      <Button>Save provider</Button>
    </saveProvider.Form>
  );
}

export const organizationPage = pageWithForms(PATH, showOrganization, [rename, saveProvider, removeProvider]);
