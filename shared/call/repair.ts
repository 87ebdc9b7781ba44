// Models and forms send values loosely. One rule, driven by the schema, reads what they meant.
import { invalidArgument } from "../base/errors.ts";
import { isObject, type JsonObject, parseJson } from "../base/json.ts";
import { type JsonSchema, subschema } from "./json-schema.ts";

export function repair(value: unknown, schema: JsonSchema, name: string): unknown {
  const { type, form } = describe(branchFor(value, schema));
  const meant = typeof value === "string" ? readString(value, type, form, name) : value;
  if (Array.isArray(meant)) return repairItems(meant, form, name);
  return isObject(meant) && form.properties ? repairProperties(meant, form, name) : meant;
}

/** Where a switch may also be an object of settings, the value's look tells which is meant. */
function branchFor(value: unknown, schema: JsonSchema): JsonSchema {
  const [flag, settings, other] = schema.anyOf ?? [];
  if (flag?.type !== "boolean" || settings?.type !== "object" || other) return schema;
  return isObject(value) || (typeof value === "string" && /^\s*\{/.test(value)) ? settings : flag;
}

/** A schema's one type besides null, and the branch that describes it. */
function describe(schema: JsonSchema) {
  const branches = schema.anyOf ?? [schema];
  const types = branches.flatMap((branch) => branch.type ?? []);
  const [type, ...others] = types.filter((each) => each !== "null");
  const form = branches.find((branch) => branch.type !== "null") ?? schema;
  return { type: others.length === 0 ? type : undefined, form, nullable: types.includes("null") };
}

function readString(value: string, type: string | undefined, form: JsonSchema, name: string): unknown {
  switch (type) {
    case "integer":
    case "number":
      return /^-?\d+(?:\.\d+)?$/.test(value) ? Number(value) : value;
    case "boolean":
      return /^(?:true|false)$/i.test(value) ? value.toLowerCase() === "true" : value;
    case "array":
    case "object":
      return /^\s*[[{]/.test(value) ? parseJson(value, name || "arguments") : value;
    default:
      return form.kind === "token" && value === "null" ? null : value;
  }
}

function repairItems(items: unknown[], schema: JsonSchema, name: string): unknown[] {
  // Refused here, because validation would first look at every entry of a huge list.
  if (schema.maxItems !== undefined && items.length > schema.maxItems) {
    const message = `${name} has ${items.length} entries, and at most ${schema.maxItems} are allowed. Split the call.`;
    throw invalidArgument(name, message);
  }
  const itemSchema = subschema(schema.items);
  return itemSchema ? items.map((item, index) => repair(item, itemSchema, `${name}[${index}]`)) : items;
}

function repairProperties(object: JsonObject, schema: JsonSchema, name: string): JsonObject {
  const repaired = { ...object };
  for (const [key, node] of Object.entries(schema.properties ?? {})) {
    const property = subschema(node);
    if (!property || !Object.hasOwn(object, key)) continue;
    const value = repair(object[key], property, name ? `${name}.${key}` : key);
    if (isBlank(value, property) && !schema.required?.includes(key)) delete repaired[key];
    else repaired[key] = value;
  }
  return repaired;
}

function isBlank(value: unknown, schema: JsonSchema): boolean {
  if (value === null) return !describe(schema).nullable;
  return value === "" && describe(schema).form.kind !== "text";
}
