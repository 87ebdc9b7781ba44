// What the forms of access-cards.tsx do. Each is about the account's `userId` and `email`.
import { invalidArgument } from "../../../shared/base/errors.ts";
import type { Facts } from "../../../shared/call/forms.ts";
import { createToken, listTokens, revokeToken } from "../../admin/tokens.ts";
import { signInLink, signOutUser } from "../../admin/users.ts";
import { defineForm, readNow, type Sent } from "../ui/define-form.tsx";
import { filled } from "../ui/fields.ts";
import { backWith } from "../ui/outcome.tsx";

/** An account's page lies under Accounts. */
const sectionOf = ({ c }: Sent) => c.req.path.replace(/(?<=\/accounts)\/.*/, "");

export const signInLinkFor = (sent: Sent, signInUrl: string) => ({
  section: sectionOf(sent),
  name: `Sign-in link for ${sent.fields.email}`,
  secret: signInUrl,
  advice: "It works once, within a day. Whoever opens it is signed in as this account, so send it privately.",
});

export const newToken = defineForm({
  name: "access.token",
  action: createToken,
  args({ typed, fields: { userId, profile, projectId } }) {
    if (profile === "admin" && projectId)
      throw invalidArgument(
        "projectId",
        "A token for admin operations cannot be pinned. Choose all projects.",
      );
    return {
      userId,
      ...filled(typed, "name", "projectId", "expiresInDays"),
      ...(profile === "admin" ? { admin: true } : { profile }),
    };
  },
  wording: {
    PROJECT_NOT_FOUND: { field: "projectId", message: "That project is gone, or you are no longer in it." },
  },
  showOnce: ({ token }, sent) => ({
    title: "Token created",
    section: sectionOf(sent),
    name: sent.fields.name ?? "",
    secret: token,
    advice: (
      <>
        It acts as {sent.fields.email}. Send it as <code>Authorization: Bearer</code>, or give it to{" "}
        <code>bondpad</code> in{" "}
        <code>{sent.fields.profile === "admin" ? "BONDPAD_ADMIN_TOKEN" : "BONDPAD_TOKEN"}</code>.
      </>
    ),
  }),
});

export const revokeDevice = defineForm({
  name: "access.revoke",
  action: revokeToken,
  asks: ({ fields: { name } }) => ({
    title: `Revoke ${name}?`,
    consequences:
      "Whatever uses it loses its access from the next call. It cannot be brought back, only made anew.",
    button: "Revoke",
  }),
  done: backWith("revoked"),
});

export const newLink = defineForm({
  name: "access.link",
  action: signInLink,
  showOnce: ({ signInUrl }, sent) => ({ title: "Link created", ...signInLinkFor(sent, signInUrl) }),
});

/** The list has the newest first, so that one tells whether anything has been added since. */
export const newestOf = ([device]: { id: string; name: string }[]): Facts =>
  device ? { "The newest access": { text: `“${device.name}”`, version: device.id } } : {};

export const signOut = defineForm({
  name: "access.sign-out",
  action: signOutUser,
  current: ({ userId }, context) => newestOf(readNow(listTokens, context, { userId, limit: 1 }).devices),
  asks: ({ fields: { email } }) => ({
    title: `Sign ${email} out everywhere?`,
    consequences:
      "Every session, token, connection, runner and hook of this account ends, for good. Its roles stay.",
    button: "Sign out everywhere",
  }),
  done: backWith("signed-out"),
});

export const accessForms = [newToken, revokeDevice, newLink, signOut];
