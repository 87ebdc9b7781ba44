import { z } from "zod";
import { CallError, errorStatuses, type Failure, settle } from "../../shared/base/errors.ts";
import { projectName } from "../../shared/base/fields.ts";
import { isObject } from "../../shared/base/json.ts";
import { clip } from "../../shared/base/text.ts";
import { listOf } from "../../shared/base/variables.ts";
import type { Catalog } from "../../shared/call/catalog.ts";
import { invoke, offeredTools, refuse } from "../../shared/call/invoke.ts";
import { isOnRoute, type Profile, PROFILE_ROUTES, PROFILES, type Route } from "../../shared/call/profiles.ts";
import { mcpName } from "../../shared/call/tool.ts";
import { readJsonBody } from "../../shared/edge/http/body.ts";
import {
  callerOf,
  challengeFor,
  type EdgeContext,
  edgeHandler,
  methodNotAllowed,
  replyFailure,
  replyHeaders,
} from "../../shared/edge/http/edge.ts";
import { sharedResponse } from "../../shared/edge/mcp/batch.ts";
import { instructionsFor } from "../../shared/edge/mcp/instructions.ts";
import { withListReplies } from "../../shared/edge/mcp/list-replies.ts";
import { listedOn, strictListing } from "../../shared/edge/mcp/listing.ts";
import type { ToolService } from "../../shared/edge/mcp/server.ts";
import { serveStreamableHttp, unreadableMessage } from "../../shared/edge/mcp/streamable-http.ts";
import { withListedNames } from "../../shared/edge/mcp/tool-names.ts";
import { viewPage } from "./view-page.ts";

export function mcpRoutes(catalog: Catalog) {
  const handler = edgeHandler();
  for (const profile of PROFILES) handler.all(PROFILE_ROUTES[profile], (c) => serve(c, catalog, profile));
  return handler;
}

async function serve(c: EdgeContext, catalog: Catalog, profile: Profile): Promise<Response> {
  const caller = { ...callerOf(c, "tools", profile), route: routeOf(c, catalog, profile) };
  const isStrict = wantsStrictSchemas(c);
  if (c.req.method !== "POST") methodNotAllowed("POST");
  const body = await settle(caller.requestId, () => readJsonBody(c.req.raw));

  // A tool call's token is checked on the call path. Any other message needs a round trip for that check.
  const isCall =
    !body.error && isObject(body.value) && body.value.method === "tools/call" && "id" in body.value;
  const offer = isCall ? undefined : await offeredTools(caller);
  if (body.error)
    return body.error.code === "INVALID_ARGUMENT"
      ? unreadableMessage(body.error)
      : replyFailure(c, body.error);

  const { message, loose } = setLooseArgumentsAside(body.value);
  const failures: (Failure | undefined)[] = [];
  const fit = Array.isArray(message) ? sharedResponse() : undefined;
  const { names = [], pinned = false } = offer ?? {};
  const service: ToolService = {
    instructions: instructionsFor(profile, pinned),
    list: () =>
      names
        .map((name) => listedOn(profile, catalog.tool(name), pinned))
        .map((listed) => (isStrict ? strictListing(listed) : listed)),
    reach: () => ({ tools: names.map((name) => mcpName({ name })), pinned }),
    viewPages: viewPage,
    async call(name, args) {
      const tool = catalog.findTool(name);
      const outcome = await (tool
        ? invoke(caller, tool, args ?? loose)
        : refuse(
            caller,
            "",
            catalog.unknownTool(
              name,
              "UNKNOWN_TOOL",
              catalog.tools.filter((each) => isOnRoute(each, caller.route)),
            ).failure,
          ));
      failures.push(outcome.error);
      // The other routes keep the wording of the HTTP API, which released scripts may match.
      const shown = profile === "assist" ? withListedNames(outcome, catalog, args ?? loose) : outcome;
      return fit?.(shown, tool) ?? shown;
    },
  };
  const response = await withListReplies(c.req.raw, message, [profile, offer, isStrict], () =>
    serveStreamableHttp(service, c.req.raw, message),
  );

  // The SDK refused this call before its token was checked, and a bad token must be reported first.
  if (isCall && failures.length === 0) await offeredTools(caller);
  // Clients start their sign-in on a real 401 only. A batch in which some call ran keeps its replies.
  const failure = failures.every(Boolean) ? failures[0] : undefined;
  if (failure && errorStatuses[failure.code] === 401) return replyFailure(c, failure);
  if (isCall && failure?.details?.requiredScopes) return scopeChallenge(c, failure, response);
  for (const [name, value] of Object.entries(replyHeaders(c, failure))) response.headers.set(name, value);
  return response;
}

/** Asks for more scopes in two ways: Claude reads the status and the header, and ChatGPT the result's `_meta`. */
async function scopeChallenge(c: EdgeContext, failure: Failure, response: Response): Promise<Response> {
  const { result, ...envelope } = withResult.parse(await response.json());
  const _meta = { ...result._meta, "mcp/www_authenticate": [challengeFor(c, failure)] };
  return Response.json(
    { ...envelope, result: { ...result, _meta } },
    { status: 403, headers: replyHeaders(c, failure) },
  );
}

const withResult = z.looseObject({ result: z.looseObject({ _meta: z.looseObject({}).optional() }) });

/** The SDK refuses `arguments` that are null or a string of JSON, which the repair rule can read. */
function setLooseArgumentsAside(message: unknown): { message: unknown; loose?: unknown } {
  if (!isObject(message) || !isObject(message.params) || isObject(message.params.arguments))
    return { message };
  const { arguments: loose, ...params } = message.params;
  return { message: { ...message, params }, loose };
}

/** A mistyped parameter is refused, because ignoring it would offer more than the URL's author meant. */
function routeOf(c: EdgeContext, catalog: Catalog, profile: Profile): Route {
  const { groups, project, schemas: _, ...others } = c.req.queries();
  const [unknown] = Object.keys(others);
  if (unknown !== undefined)
    throw badUrl(`${clip(unknown)} is not a parameter of this URL. It takes groups, project and schemas.`);

  const names = groups?.flatMap(listOf);
  if (names && (names.length === 0 || names.some((name) => !catalog.groups.includes(name)))) {
    throw badUrl(`groups must list some of ${catalog.groups.join(", ")}.`);
  }
  const projectId = project && projectName.safeParse(project.join()).data;
  if (project && !projectId)
    throw badUrl("project must be one project's ID or slug. projects.list gives them.");
  return { profile, groups: names, projectId };
}

function wantsStrictSchemas(c: EdgeContext): boolean {
  const schemas = c.req.query("schemas");
  if (schemas !== undefined && schemas !== "strict") throw badUrl("schemas must be strict, or left out.");
  return schemas === "strict";
}

const badUrl = (message: string) => new CallError("INVALID_ARGUMENT", message);
