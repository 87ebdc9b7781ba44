// Messages name tools with dots, as the HTTP API does. A model in a chat knows only the names in its list.
import type { Outcome } from "../../base/errors.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import type { Catalog } from "../../call/catalog.ts";
import { mcpName } from "../../call/tool.ts";

/** Dotted words that stand alone, and so are no part of a path or a quotation. */
const DOTTED_NAME = /(?<=^| )[a-z]+(?:\.[a-z]+)+(?=[.,;:?]?(?: |$))/g;

/** `sent` are the call's arguments. A name in them or in the details is the user's own, such as a file `jobs.log`. */
export function withListedNames(
  outcome: Outcome<JsonObject>,
  catalog: Catalog,
  sent: unknown,
): Outcome<JsonObject> {
  const { error } = outcome;
  const isAboutTools = error?.code === "UNKNOWN_TOOL" || error?.code === "TOOL_NOT_AVAILABLE";
  const isUsers = (name: string) => !isAboutTools && JSON.stringify([sent, error?.details]).includes(name);
  const listed = (name: string) =>
    catalog.findTool(name)?.name === name && !isUsers(name) ? mcpName({ name }) : name;
  const respelt = (message: string) => message.replaceAll(DOTTED_NAME, listed);

  if (outcome.error) {
    const { message, details } = outcome.error;
    const nearest = typeof details?.nearest === "string" && {
      details: { ...details, nearest: listed(details.nearest) },
    };
    return { error: { ...outcome.error, message: respelt(message), ...nearest } };
  }
  // A view of several files has an error for each one that it cannot show.
  const { files } = outcome.value;
  if (!Array.isArray(files)) return outcome;
  const shown = files.map((file: unknown) =>
    isObject(file) && isObject(file.error) && typeof file.error.message === "string"
      ? { ...file, error: { ...file.error, message: respelt(file.error.message) } }
      : file,
  );
  return { value: { ...outcome.value, files: shown } };
}
