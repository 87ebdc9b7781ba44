// The forms' rules for OAuth's consent, which cannot use `defineForm` because its answer goes to the app.
import type { JsonObject } from "../../shared/base/json.ts";
import type { Tool } from "../../shared/call/tool.ts";
import type { EdgeContext } from "../../shared/edge/http/edge.ts";
import { grantConsent } from "../admin/sessions.ts";
import { callAction } from "../internal/calls.ts";
import { operationIdOf, returnedForms, useMistake } from "./ui/form-state.ts";
import { plainPage } from "./ui/layout.tsx";
import { consoleCaller } from "./ui/session.ts";

const SHOWING = "showing";

/** Tells this showing of the page from any other. */
export const Showing = () => <input type="hidden" name={SHOWING} value={crypto.randomUUID()} />;

/** A resend gives the connection that the first sending made. */
export function grantOnce(c: EdgeContext, form: URLSearchParams, args: JsonObject) {
  const showing = [form.get(SHOWING) ?? crypto.randomUUID(), new URL(c.req.url).search];
  return callAction(consoleCaller(c), grantConsent, args, operationIdOf(showing, args));
}

export const sentAlready = (c: EdgeContext) =>
  plainPage(
    c,
    "Done already",
    <p>
      This form was sent twice, and acted only the first time. If the app is not among your{" "}
      <a href="/console/devices">devices</a>, begin connecting again from the app.
    </p>,
  );

/** Whether the form holds a mistake. If so, the page that is shown next has it beside its field. */
export function mistakeIn(
  c: EdgeContext,
  form: URLSearchParams,
  chosen: Tool[],
  projects: { projectId: string }[],
): boolean {
  const { pathname, search } = new URL(c.req.url);
  const mark = (field: string, message: string) => {
    const none = new URLSearchParams();
    returnedForms.set(c, {
      key: pathname + search,
      typed: none,
      initial: none,
      problem: { status: 400, field, message },
    });
    return true;
  };
  const pin = form.get("projectId");
  if (pin && !projects.some(({ projectId }) => projectId === pin))
    return mark("projectId", "That project is gone, or you are no longer in it. Choose again.");
  return (
    chosen.length === 0 &&
    mark("tool", "Tick at least one tool and the heading above it, or deny the request.")
  );
}

/** It takes the focus, since the tools may begin below the first screen. */
export function ToolsMistake() {
  const mistake = useMistake("tool", "Tools");
  if (!mistake) return null;
  return (
    <p class="mistake" role="alert" tabindex={-1} autofocus>
      {mistake}
    </p>
  );
}
