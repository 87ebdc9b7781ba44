import { z } from "zod";
import { formatCount } from "../shared/base/text.ts";
import { takesProjectId } from "../shared/call/action.ts";
import { type JsonSchema, subschema } from "../shared/call/json-schema.ts";
import { PROFILES } from "../shared/call/profiles.ts";
import type { Tool } from "../shared/call/tool.ts";

const INTRODUCTION = `# Tool reference

Generated from the tool definitions by \`npm run docs\`. [Calls](calls.md) gives the rules that all tools share.
MCP spells a name with \`_\` for \`.\`, and HTTP with \`/\`. A \`?\` marks what may be left out.
`;

/** The text of `docs/users/tools.md`. */
export function toolReference(tools: Tool[]): string {
  const groups = [...Map.groupBy(tools, (tool) => tool.group)];
  return [
    INTRODUCTION,
    ...groups.flatMap(([group, members]) => [`## ${group}\n`, ...members.map(section)]),
  ].join("\n");
}

function section(tool: Tool): string {
  const profiles = PROFILES.filter((profile) => profile === "full" || tool.profiles.includes(profile));
  return `### ${tool.name}

${tool.description}

- **Access:** scope \`${tool.scopes.join("`, `")}\`; role ${tool.role.replace("|", " or ")}; effect ${tool.effect}; profiles ${profiles.join(", ")}
- **Arguments:** ${fields(argumentsOf(tool), true) || "none"}
- **Result:** ${fields(z.toJSONSchema(tool.result, { unrepresentable: "any" }), false)}
`;
}

function argumentsOf(tool: Tool): JsonSchema {
  const { shape } = tool.arguments;
  return takesProjectId(tool) ? { ...shape, required: ["projectId", ...(shape.required ?? [])] } : shape;
}

function fields(schema: JsonSchema, withLimits: boolean): string {
  const described = Object.entries(schema.properties ?? {}).map(([name, node]) => {
    const field = subschema(node) ?? {};
    const form = field.anyOf?.[0] ?? field;
    const notes = [
      choices(form),
      withLimits && limits(form),
      "default" in field && `default ${JSON.stringify(field.default)}`,
    ];
    const note = notes.filter(Boolean).join(", ");
    return `\`${name}${schema.required?.includes(name) ? "" : "?"}\`${note && ` (${note})`}${inner(form, withLimits)}`;
  });
  return described.join(", ");
}

function inner(schema: JsonSchema, withLimits: boolean): string {
  const items = subschema(schema.items);
  if (items?.properties) return ` [{ ${fields(items, withLimits)} }]`;
  return schema.properties ? ` { ${fields(schema, withLimits)} }` : "";
}

const choices = (schema: JsonSchema) => schema.enum?.join(" or ");

function limits({ maxItems, maxLength, maximum }: JsonSchema): string | undefined {
  const most = maxItems ?? maxLength ?? maximum ?? Number.MAX_SAFE_INTEGER;
  return most < Number.MAX_SAFE_INTEGER ? `at most ${formatCount(most)}` : undefined;
}
