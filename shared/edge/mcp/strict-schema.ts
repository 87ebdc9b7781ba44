// OpenAI's strict mode takes no object with free keys, and has a model fill in every argument.
import { isObject, type JsonObject } from "../../base/json.ts";

const isOpen = ({ type, properties, additionalProperties }: JsonObject) =>
  type === "object" && (additionalProperties === undefined ? !properties : additionalProperties !== false);

/**
 * An input schema that a client can make strict: an open object becomes its JSON text, and an argument that may
 * be left out may be null. The repair rule reads both forms on every route.
 */
export function strictable(schema: JsonObject): JsonObject {
  const { description, properties, required, items, anyOf, oneOf } = schema;
  if (isOpen(schema))
    return {
      type: "string",
      description: [description, "A JSON object, as text."].filter(Boolean).join(" "),
    };
  const within = (node: unknown) => (isObject(node) ? strictable(node) : node);
  const isRequired = (name: string) => Array.isArray(required) && required.includes(name);
  const entries = Object.entries(isObject(properties) ? properties : {}).map(([name, node]) => [
    name,
    isRequired(name) || !isObject(node) ? within(node) : omittable(strictable(node)),
  ]);
  return {
    ...schema,
    ...(isObject(properties) && { properties: Object.fromEntries(entries) }),
    ...(isObject(items) && { items: strictable(items) }),
    ...(Array.isArray(anyOf) && { anyOf: anyOf.map(within) }),
    ...(Array.isArray(oneOf) && { oneOf: oneOf.map(within) }),
  };
}

/** Where null has a meaning of its own, the empty string stands for an argument that is left out. */
function omittable({ description, ...schema }: JsonObject): JsonObject {
  const branches: unknown[] = Array.isArray(schema.anyOf) ? schema.anyOf : [schema];
  const isNullable = branches.some((branch) => isObject(branch) && [branch.type].flat().includes("null"));
  const absent = isNullable
    ? { type: "string", enum: [""], description: "Leaves it out." }
    : { type: "null" };
  return { description, anyOf: [...branches, absent] };
}
