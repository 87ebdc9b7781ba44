// What `bondpad.json` may hold. Its JSON Schema is made from this.
import { z } from "zod";
import { anyPath } from "../../base/fields.ts";
import { glob } from "../../base/glob.ts";
import { pathProblem } from "../../base/paths.ts";
import { publishedSchema } from "../../call/json-schema.ts";
import { ENGINE_NAMES, KIND_NAMES } from "../../jobs/kinds/index.ts";
import { jobOptions } from "../../jobs/kinds/options.ts";
import { rtlSettings } from "../../rtl/settings.ts";

export const CONFIG_FILE = "bondpad.json";

const projectGlob = glob.min(1).superRefine((pattern, context) => {
  const problem = pathProblem(pattern);
  if (problem) context.addIssue({ code: "custom", message: problem });
});

export const targetEntry = rtlSettings
  .extend({
    operation: z.enum(KIND_NAMES).describe("By default command if there is one, and otherwise simulate."),
    engine: z.enum(ENGINE_NAMES).describe("One of the operation's engines."),
    timeoutSeconds: z.int().min(1).describe("Up to the job policy's limit."),
    paths: z
      .array(anyPath)
      .max(200)
      .describe("Files or folders whose modules win over others of the same name."),
    ...jobOptions.shape,
    command: z.string().trim().min(1).max(8192).describe("A line for bash. It runs on a copy of the files."),
    cwd: anyPath.describe("The folder in which the command starts."),
    results: projectGlob.describe("The JUnit files that the command must write, from the project's root."),
    artifacts: z.array(projectGlob).max(20).describe("The files to keep, from the project's root."),
  })
  .partial();
export type TargetEntry = z.output<typeof targetEntry>;

export const targetKey = z
  .string()
  .min(1)
  .max(300)
  .regex(/^\P{Cc}*$/u, "holds a control character. Remove it");

export const configFile = z
  .strictObject({
    $schema: z.string(),
    targets: z
      .record(targetKey, targetEntry.nullable())
      .describe("By name or glob: a target to add, changes to those that are found, or null to hide them."),
  })
  .partial();

export const configJsonSchema = () => ({
  $schema: "https://json-schema.org/draft/2020-12/schema",
  title: CONFIG_FILE,
  // Editors read these two, and would otherwise mark what the file allows.
  allowComments: true,
  allowTrailingCommas: true,
  ...publishedSchema(configFile, "input"),
});
