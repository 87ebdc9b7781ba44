import { RE2JS } from "re2js";
import { z } from "zod";
import { anyPath, filePath } from "../base/fields.ts";
import { glob } from "../base/glob.ts";
import type { Parameter } from "./declarations.ts";

const name = z.string().min(1).max(256);
const globs = z.array(glob).max(200);
const value = z.union([z.string().max(4096), z.number()], "must be a string or a number");
const identifier = z.string().regex(/^[A-Za-z_][\w$]*$/);
const namedValues = <T extends z.ZodType>(values: T) =>
  z.record(identifier, values, {
    error: (issue) => (issue.code === "invalid_key" ? "is not a valid name" : undefined),
  });

const pattern = z
  .string()
  .min(1)
  .max(1000, { abort: true })
  .refine(isPattern, "must be a regular expression in RE2 syntax");

export function isPattern(source: string): boolean {
  try {
    RE2JS.compile(source);
    return true;
  } catch {
    return false;
  }
}

/** The settings key `rtl`: which files make the design, and how to elaborate and simulate it. */
export const rtlSettings = z
  .strictObject({
    top: name,
    sources: globs,
    exclude: globs,
    fileList: filePath,
    coreTarget: name,
    coreTool: name,
    coreFlags: z.array(name).max(200),
    benderTargets: z.array(name).max(200),
    variables: namedValues(z.string().max(1024)),
    includeDirs: z.array(anyPath).max(200),
    defines: namedValues(z.union([...value.options, z.boolean()], "must be a string, a number or a boolean")),
    parameters: namedValues(value),
    blackboxes: globs,
    testbench: name,
    plusargs: z.array(z.string().max(1024)).max(200),
    passPattern: pattern,
    failPattern: pattern,
    passOn: z.literal("finish"),
    expect: filePath,
    pathDelays: z.boolean(),
  })
  .partial();

export type RtlSettings = z.output<typeof rtlSettings>;

/** A string is an expression such as `8'hFF`, unless the parameter holds text or the value names a file. */
export function parameterExpression(value: string | number, parameter: Parameter | undefined): string {
  if (typeof value === "number" || /^".*"$/.test(value)) return String(value);
  const holdsText = parameter?.type === "string" || parameter?.default?.startsWith('"');
  const isText = holdsText || value === "" || /^[^'{(]*\.[A-Za-z]\w*$/.test(value);
  return isText ? JSON.stringify(value) : value;
}
