// The two halves of a sign-in through the organization's provider. They run here, where its secret is.
import type { Env } from "../call/env.ts";
import type { ProviderAnswer } from "../call/messages.ts";
import { auditRecord } from "../call/perform.ts";
import type { OrganizationModules } from "../objects/organization/modules.ts";
import { beginSignIn, finishSignIn } from "./openid.ts";
import { startSession } from "./sign-in.ts";
import { noSingleSignOn } from "./single-sign-on.ts";

export function leaveForProvider(
  { singleSignOn }: OrganizationModules,
  env: Env,
  name: string,
  origin: string,
) {
  if (singleSignOn.settings()?.name !== name) throw noSingleSignOn();
  return beginSignIn(env, singleSignOn.provider(), origin);
}

export async function returnFromProvider(
  organization: OrganizationModules,
  env: Env,
  answer: ProviderAnswer,
): Promise<string> {
  const { singleSignOn, database, policy, audit } = organization;
  const provider = singleSignOn.provider();
  const identity = await finishSignIn(env, provider, answer.origin, answer.query, answer.attempt);
  return database.transaction(() => {
    if (singleSignOn.settings()?.issuer !== provider.issuer) throw noSingleSignOn();
    organization.restoration.requireNone();
    const userId = singleSignOn.accountOf(identity);
    const { token, tokenId } = startSession(organization, userId, answer.browser);
    const principal = { organizationId: policy.record().id, userId, connectionId: tokenId };
    audit.add(
      auditRecord(
        { principal, call: { action: "admin.sessions.start", requestId: answer.requestId, args: {} } },
        "ok",
      ),
    );
    return token;
  });
}
