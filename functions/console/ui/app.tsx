import { Hono } from "hono";
import { errorStatuses, type Failure, toFailure } from "../../../shared/base/errors.ts";
import { SECOND } from "../../../shared/base/limits.ts";
import { type EdgeContext, type EdgeEnv, requestIdOf } from "../../../shared/edge/http/edge.ts";
import { LinkButton } from "./components.tsx";
import { returnedForms } from "./form-state.ts";
import { plainPage } from "./layout.tsx";
import { cookies } from "./session.ts";

const SIGN_IN_LIFE = 10 * 60 * SECOND;

const TITLES: Record<number, string> = {
  403: "Not allowed",
  404: "Not found",
  429: "Too many requests",
  500: "Something went wrong",
};

/** The usual message names a tool, which is no help in a browser. */
const NO_PROJECT = "This project does not exist, or you are not a member of it. Its owner can add you.";

/** A handler of pages. It shows a refusal as a page, and sends someone who is not signed in to sign in. */
export function consoleHandler(): Hono<EdgeEnv> {
  return new Hono<EdgeEnv>().onError((error, c) => {
    const failure = toFailure(error, requestIdOf(c));
    if (errorStatuses[failure.code] !== 401) return errorPage(c, failure);
    const { pathname, search } = new URL(c.req.url);
    if (c.req.method === "GET") cookies.set(c, "next", pathname + search, SIGN_IN_LIFE);
    if (cookies.get(c, "session")) cookies.set(c, "ended", c.req.method, SIGN_IN_LIFE);
    return c.redirect("/console/sign-in", 303);
  });
}

function errorPage(c: EdgeContext, { code, message }: Failure) {
  // The page of a refused form could not be shown, and this says why.
  returnedForms.delete(c);
  const status = errorStatuses[code];
  if (status === 429) c.header("retry-after", "60");
  const previous = URL.parse(c.req.header("referer") ?? "");
  const cameFromConsole =
    previous?.host === new URL(c.req.url).host && previous.pathname.startsWith("/console/");
  const content = (
    <>
      <p role="alert">{code === "PROJECT_NOT_FOUND" ? NO_PROJECT : message}</p>
      <div class="actions">
        <a class="button primary" href="/console">
          Go to the console
        </a>
        {cameFromConsole && <LinkButton href={previous.pathname + previous.search}>Go back</LinkButton>}
      </div>
      <p class="hint">
        <code>{code}</code> · Request <code class="nowrap">{requestIdOf(c)}</code>
      </p>
    </>
  );
  return plainPage(c, TITLES[status] ?? "That did not work", content, status);
}
