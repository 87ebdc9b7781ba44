// Handles the forms of access-cards.tsx.
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { createToken, revokeToken } from "../../admin/tokens.ts";
import { signInLink, signOutUser } from "../../admin/users.ts";
import { consoleHandler } from "../ui/app.tsx";
import { filled } from "../ui/fields.ts";
import { redirectWith, type ReturnPage, showOnce, signInLinkFor } from "../ui/outcome.tsx";
import { readForm, run } from "../ui/session.ts";

interface Holder extends ReturnPage {
  userId: string;
  email: string;
}

/** `holderOf` finds the account that a request under `route` is about. */
export function accessRoutes(route: string, holderOf: (c: EdgeContext) => Promise<Holder>) {
  const routes = consoleHandler();
  const onForm = (
    name: string,
    act: (c: EdgeContext, holder: Holder, form: URLSearchParams) => Promise<Response>,
  ) =>
    routes.post(`${route}/${name}`, async (c) => {
      const form = await readForm(c);
      return act(c, await holderOf(c), form);
    });

  onForm("tokens", async (c, holder, form) => {
    const admin = form.get("profile") === "admin";
    const { token } = await run(c, createToken, {
      userId: holder.userId,
      ...filled(form, "name", "projectId", "expiresInDays"),
      ...(admin ? { admin } : filled(form, "profile")),
    });
    const advice = (
      <>
        It acts as {holder.email}. Send it as <code>Authorization: Bearer</code>, or give it to{" "}
        <code>bondpad</code> in <code>{admin ? "BONDPAD_ADMIN_TOKEN" : "BONDPAD_TOKEN"}</code>.
      </>
    );
    return showOnce(c, holder, {
      title: "Token created",
      name: form.get("name") ?? "",
      secret: token,
      advice,
    });
  });

  onForm("revoke", async (c, { path }, form) => {
    await run(c, revokeToken, filled(form, "tokenId"));
    return redirectWith(c, path, "revoked");
  });

  onForm("sign-in-link", async (c, holder) => {
    const { signInUrl } = await run(c, signInLink, { userId: holder.userId });
    return showOnce(c, holder, { title: "Link created", ...signInLinkFor(holder.email, signInUrl) });
  });

  onForm("sign-out", async (c, { userId, path }) => {
    await run(c, signOutUser, { userId });
    return redirectWith(c, path, "signed-out");
  });

  return routes;
}
