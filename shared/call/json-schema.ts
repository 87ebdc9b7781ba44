import { z } from "zod";
import { isObject, type JsonObject } from "../base/json.ts";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** A schema with the `kind` marks that drive argument repair. */
export function repairSchema(schema: z.ZodType): JsonSchema {
  return z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
}

/** A schema as clients get it: plain and short, since a model reads it on every turn. */
export function publishedSchema(schema: z.ZodType, io: "input" | "output"): JsonObject & { type: "object" } {
  const { $schema: _, ...plain } = z.toJSONSchema(schema, {
    io,
    unrepresentable: "any",
    override: ({ jsonSchema }) => simplify(jsonSchema, io),
  });
  return { ...plain, type: "object" };
}

function simplify(node: JsonSchema, io: "input" | "output"): void {
  delete node.kind;
  delete node.propertyNames;
  if (node.format) delete node.pattern;
  if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum;
  if (node.minimum === Number.MIN_SAFE_INTEGER) delete node.minimum;
  // A later release may add result fields, which a client that kept this schema must not reject.
  if (io === "output" && node.additionalProperties === false) delete node.additionalProperties;
}

/** The schema of one property, or of an array's items, as an object. */
export function subschema(node: z.core.JSONSchema._JSONSchema | z.core.JSONSchema._JSONSchema[] | undefined) {
  return typeof node === "object" && !Array.isArray(node) && isObject(node) ? node : undefined;
}
