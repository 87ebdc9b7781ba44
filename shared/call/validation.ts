import { z } from "zod";
import { CallError, type ErrorCode, errorStatuses, invalidArgument } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { clip, formatCount, nearestName } from "../base/text.ts";
import { type JsonSchema, repairSchema, subschema } from "./json-schema.ts";
import { repair } from "./repair.ts";

/** The arguments of one action. */
export class Arguments {
  readonly schema: z.ZodObject;
  #shape: JsonSchema | undefined;

  constructor(fields: z.ZodRawShape) {
    this.schema = z.strictObject(fields);
  }

  /** Made on first use, to keep the Worker's start short. */
  get shape(): JsonSchema {
    return (this.#shape ??= repairSchema(this.schema));
  }

  /** Repairs, then validates. */
  parse(sent: unknown): JsonObject {
    const repaired = repair(sent === "" ? {} : (sent ?? {}), this.shape, "");
    return validate(this.schema, repaired, this.shape);
  }
}

/** Validates without repairing, and words the refusal for a caller. */
export function validate<T>(schema: z.ZodType<T>, value: unknown, shape?: JsonSchema): T {
  const parsed = schema.safeParse(value, { reportInput: true });
  if (parsed.success) return parsed.data;
  throw refusal(parsed.error.issues, shape ?? repairSchema(schema));
}

export const NDA_IS_NOT_AN_ARGUMENT =
  "cannot be changed by a tool. A project owner changes NDA protection in the console";

function refusal(issues: z.core.$ZodIssue[], shape: JsonSchema): CallError {
  // A mistyped name also makes a required argument go missing, and is the real cause.
  const unknown = issues.find((issue) => issue.code === "unrecognized_keys");
  if (unknown) return unknownArgument(unknown, shape);
  const [first] = issues;
  const sentences = issues.slice(0, 5).map((issue) => `${nameOf(issue.path)} ${explain(issue)}.`);
  const code: unknown = first?.code === "custom" && first.params?.code;
  return new CallError(isErrorCode(code) ? code : "INVALID_ARGUMENT", sentences.join(" "), {
    argument: nameOf(first?.path ?? []),
  });
}

function unknownArgument({ keys, path }: z.core.$ZodIssueUnrecognizedKeys, shape: JsonSchema): CallError {
  if (path.length === 0 && keys.includes("nda")) {
    return new CallError("NDA_SETTINGS_OWNER_REQUIRED", `nda ${NDA_IS_NOT_AN_ARGUMENT}.`);
  }
  const [key = ""] = keys;
  const parent = path.reduce<JsonSchema | undefined>(
    (node, segment) =>
      subschema(typeof segment === "number" ? node?.items : node?.properties?.[String(segment)]),
    shape,
  );
  const names = Object.keys(parent?.properties ?? {});
  const argument = nameOf([...path, key]);
  if (names.includes(key)) {
    return invalidArgument(argument, `${argument} does not go with the rest of that entry. Leave it out.`);
  }
  const list = names.find(
    (name) => subschema(subschema(parent?.properties?.[name])?.items)?.properties?.[key],
  );
  if (list) {
    const message = `${argument} is not a known argument. Put it in an entry of ${list}: "${list}": [{"${key}": …}].`;
    return invalidArgument(argument, message, { nearest: list });
  }
  // The call path adds these to most tools, so a caller that sends one meant no other.
  const nearest = /^(?:projectId|generation|operationId)$/.test(key) ? undefined : nearestName(key, names);
  const advice = nearest
    ? `Did you mean ${nearest}? The known ones are ${names.join(", ")}.`
    : "Leave it out.";
  return invalidArgument(argument, `${argument} is not a known argument. ${advice}`, { nearest });
}

/** What is wrong with a value, as the rest of a sentence that starts with its name. */
export function explain(issue: z.core.$ZodIssue): string {
  if (issue.input === undefined && issue.code !== "custom") return "is required";
  switch (issue.code) {
    case "invalid_type":
      if (issue.input === null) return "cannot be null here";
      return `must be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}`;
    case "invalid_value":
      return `must be ${issue.values.map((value) => JSON.stringify(value)).join(" or ")}`;
    case "too_small":
      return bound("at least", Number(issue.minimum), issue.origin);
    case "too_big":
      return bound("at most", Number(issue.maximum), issue.origin);
    default:
      return issue.message;
  }
}

const TYPE_NAMES: Record<string, string> = {
  int: "a whole number",
  array: "an array",
  object: "an object",
  record: "an object",
  boolean: "true or false",
};

function bound(side: string, limit: number, origin: string): string {
  const amount = `${side} ${formatCount(limit)}`;
  if (origin === "string") return `must have ${amount} ${limit === 1 ? "character" : "characters"}`;
  return origin === "array"
    ? `must have ${amount} ${limit === 1 ? "entry" : "entries"}`
    : `must be ${amount}`;
}

export function nameOf(path: PropertyKey[]): string {
  const segments = path.map((segment) =>
    typeof segment === "number" ? `[${segment}]` : `.${clip(String(segment))}`,
  );
  return segments.join("").replace(/^\./, "") || "arguments";
}

const isErrorCode = (code: unknown): code is ErrorCode => typeof code === "string" && code in errorStatuses;
