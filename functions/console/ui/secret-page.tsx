// Shows a new secret once. After a double click the browser drops the first answer, so a resend gets the
// secret too, for a few seconds, unless the browser has told that it displayed the page.
import type { Child } from "hono/jsx";
import { MINUTE } from "../../../shared/base/limits.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { consoleHandler } from "./app.tsx";
import { Card, LinkButton, Notice, Secret } from "./components.tsx";
import { digest } from "./form-state.ts";
import { page, plainPage } from "./layout.tsx";
import { cookies } from "./session.ts";

const SEEN = "/console/seen";

export interface ShownSecret {
  title: string;
  /** The navigation's current item. */
  section: string;
  name: string;
  advice: Child;
  /** An address that goes with the secret. */
  url?: string;
  secret: string;
}

export function secretPage(c: EdgeContext, operationId: string, shown: ShownSecret | undefined) {
  if (!shown || cookies.get(c, "seen") === digest(operationId)) return shownAlready(c);
  const { title, section, name, advice, url, secret } = shown;
  return page(
    c,
    { title, section },
    <Card title={name} description={advice}>
      {Object.entries(url ? { URL: url, Secret: secret } : { "": secret }).map(([label, value]) => (
        <div>
          {label && <strong>{label}</strong>}
          <Secret>{value}</Secret>
        </div>
      ))}
      <Notice tone="warning">Copy it now. Bondpad does not show it again.</Notice>
      <a class="button primary" href={c.req.path}>
        Done
      </a>
      <span hidden>
        <img src={`${SEEN}/${digest(operationId)}`} alt="" />
      </span>
    </Card>,
  );
}

const shownAlready = (c: EdgeContext) =>
  plainPage(
    c,
    "Done already",
    <>
      <Notice>
        This form was sent twice, and acted only the first time. Its secret is shown only once. If you did not
        copy it, remove what the form made, and make another.
      </Notice>
      <LinkButton href={c.req.path}>Go back</LinkButton>
    </>,
  );

/** A browser asks for the page's image only once it displays the page. */
export const secretSeenRoute = consoleHandler().get(`${SEEN}/:digest{[0-9a-f]+}`, (c) => {
  cookies.set(c, "seen", c.req.param("digest"), MINUTE);
  return c.body(null, 204);
});
