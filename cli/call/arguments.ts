// From words on a command line to arguments. Values stay text: the server converts them by the schema.
import { isUtf8 } from "node:buffer";
import { buffer, text } from "node:stream/consumers";
import * as z from "zod/mini";
import { CliError } from "../base/errors.ts";
import { JsonObject, tryParseJson } from "../base/json.ts";

export const InputSchema = z.object({
  properties: z._default(JsonObject, {}),
  required: z._default(z.array(z.string()), []),
});

export type InputSchema = z.infer<typeof InputSchema>;

const ListOfText = z.object({ type: z.literal("array"), items: z.object({ type: z.literal("string") }) });

export function parsePairs(pairs: string[], schema: InputSchema): JsonObject {
  const args = new Map<string, string | string[]>();
  for (const pair of pairs) {
    const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!key)
      throw new CliError(
        `"${pair}" is not an argument. Write it as key=value, in quotes if it holds a space.`,
      );
    if (args.has(key)) throw new CliError(`${key} is given twice. Give it once; a list is written as a,b.`);
    const isList = ListOfText.safeParse(schema.properties[key]).success && !value.startsWith("[");
    const items = value.split(",").map((item) => item.trim());
    args.set(key, isList ? items.filter(Boolean) : value);
  }
  return Object.fromEntries(args);
}

export async function readStdinArguments(): Promise<JsonObject> {
  const args = JsonObject.safeParse(tryParseJson(await text(process.stdin)));
  if (args.success) return args.data;
  throw new CliError('Standard input is not a JSON object. Give the arguments as in {"path": "rtl/top.sv"}.');
}

/** One argument from standard input, byte for byte: in base64 where text will not do and the tool allows it. */
export async function readStdinValue(
  key: string,
  given: JsonObject,
  schema: InputSchema,
): Promise<JsonObject> {
  const bytes = await buffer(process.stdin);
  if (isUtf8(bytes) && given.encoding !== "base64") return { [key]: bytes.toString() };
  if ("encoding" in schema.properties) return { [key]: bytes.toString("base64"), encoding: "base64" };
  throw new CliError(`Standard input is not UTF-8, and ${key} takes only text. Convert it first.`);
}

/** The arguments in short, as `name= [userId=]`. */
export function synopsis({ properties, required }: InputSchema): string {
  return Object.keys(properties)
    .map((key) => (required.includes(key) ? `${key}=` : `[${key}=]`))
    .join(" ");
}
