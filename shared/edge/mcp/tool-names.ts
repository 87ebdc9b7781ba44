// Messages name tools with dots, as the HTTP API does. A model in a chat knows only the names in its list.
import type { Failure } from "../../base/errors.ts";
import type { Catalog } from "../../call/catalog.ts";
import { mcpName } from "../../call/tool.ts";

/** Dotted words that stand alone, and so are no part of a path or a quotation. */
const DOTTED_NAME = /(?<=^| )[a-z]+(?:\.[a-z]+)+(?=[.,;:?]?(?: |$))/g;

/** `sent` are the call's arguments. A name in them or in the details is the user's own, such as a file `jobs.log`. */
export function withListedNames(failure: Failure, catalog: Catalog, sent: unknown): Failure {
  const isAboutTools = failure.code === "UNKNOWN_TOOL" || failure.code === "TOOL_NOT_AVAILABLE";
  const usersText = isAboutTools ? "" : JSON.stringify([sent, failure.details]);
  const listed = (name: string) =>
    catalog.findTool(name)?.name === name && !usersText.includes(name) ? mcpName({ name }) : name;
  const nearest = failure.details?.nearest;
  return {
    ...failure,
    message: failure.message.replaceAll(DOTTED_NAME, listed),
    ...(typeof nearest === "string" && { details: { ...failure.details, nearest: listed(nearest) } }),
  };
}
