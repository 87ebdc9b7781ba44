import { isObject } from "../../base/json.ts";
import { changesState, takesProjectId } from "../../call/action.ts";
import { publishedSchema } from "../../call/json-schema.ts";
import type { Profile } from "../../call/profiles.ts";
import { mcpName, type Tool } from "../../call/tool.ts";
import { strictable } from "./strict-schema.ts";
import { viewMeta } from "./views.ts";

export type ListedTool = ReturnType<typeof describe>;

const listings = { pinned: new WeakMap<Tool, ListedTool>(), unpinned: new WeakMap<Tool, ListedTool>() };

/** A tool as `tools/list` gives it. Schemas are costly to make, so each is made once. */
export function listedTool(tool: Tool, pinned = false): ListedTool {
  const made = pinned ? listings.pinned : listings.unpinned;
  const listing = made.get(tool) ?? describe(tool, pinned);
  made.set(tool, listing);
  return listing;
}

/** These guard a script against races and repeats. In a chat, a file's version and a draft's review do that. */
const FOR_SCRIPTS = ["generation", "manifestVersion", "operationId"];

/** `assist` lists only the arguments that a chat needs. The others work there as everywhere. */
export function listedOn(profile: Profile, tool: Tool, pinned: boolean): ListedTool {
  const listing = listedTool(tool, pinned);
  const { inputSchema } = listing;
  if (profile !== "assist" || !isObject(inputSchema.properties)) return listing;
  const { description = tool.description, omits = [] } = tool.inAssist ?? {};
  const properties = Object.entries(inputSchema.properties).filter(
    ([name]) => !FOR_SCRIPTS.includes(name) && !omits.includes(name),
  );
  return {
    ...listing,
    description,
    inputSchema: { ...inputSchema, properties: Object.fromEntries(properties) },
  };
}

/** The same tool for a client that makes its input schemas strict. */
export const strictListing = (listed: ListedTool): ListedTool => ({
  ...listed,
  inputSchema: { ...strictable(listed.inputSchema), type: "object" },
});

function describe(tool: Tool, pinned: boolean) {
  const { schema } = tool.arguments;
  const needsProjectId = takesProjectId(tool) && !pinned;
  const securitySchemes = [{ type: "oauth2", scopes: tool.scopes }];
  return {
    name: mcpName(tool),
    title: tool.title,
    description: tool.description,
    inputSchema: publishedSchema(needsProjectId ? schema.required({ projectId: true }) : schema, "input"),
    outputSchema: publishedSchema(tool.result, "output"),
    annotations: {
      readOnlyHint: !changesState(tool),
      destructiveHint: tool.effect === "destructive" || tool.effect === "external",
      openWorldHint: tool.effect.startsWith("external"),
    },
    securitySchemes,
    // Clients whose SDK drops unknown fields look for the schemes here.
    _meta: { securitySchemes, ...viewMeta(tool.name) },
  };
}
