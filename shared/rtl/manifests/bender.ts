// A `Bender.yml`, or the `Bender.local` beside it, before any target is applied.
import { z } from "zod";
import { namesIn, readTargetExpression } from "./bender-targets.ts";
import { type Dialect, listOf, named, readYaml } from "./yaml.ts";

/** Bender takes a scalar as it is written. */
const BENDER: Dialect = {
  plain: (text) => (/^(?:~|null|Null|NULL|)$/.test(text) ? null : text),
  merge: (inherited, own) => ({ ...inherited, ...own }),
};

const target = z
  .string()
  .nullish()
  .transform((text, context) => {
    const expression = readTargetExpression(text ?? "*");
    if (expression) return expression;
    context.addIssue({ code: "custom", message: "expected a target such as all(test, not(fpga))" });
    return z.NEVER;
  });

/** A value that has a short form, which stands for the mapping that `expand` makes of it. */
const withShortForm = <T extends z.ZodType>(expand: (short: unknown) => object, schema: T) =>
  z.preprocess(
    (value) => (value && typeof value === "object" && !Array.isArray(value) ? value : expand(value)),
    schema,
  );

const folders = listOf(withShortForm((dir) => ({ dir }), z.object({ target, dir: z.string() })));
const optionalText = z.string().nullish();

const settings = z.object({
  target,
  include_dirs: folders,
  defines: named(withShortForm((value) => ({ value }), z.object({ target, value: optionalText }))),
  external_flists: listOf(z.string()),
  override_files: optionalText,
  sv: optionalText,
  v: optionalText,
  vhd: optionalText,
});

export interface Group extends z.output<typeof settings> {
  files: (string | Group)[];
}

const group: z.ZodType<Group> = z.lazy(() => settings.extend({ files: entries }).loose());
const entries = listOf(z.union([z.string(), group]));

export const unreadKeysOf = (given: Group): string[] =>
  Object.keys(given).filter((key) => key !== "files" && !Object.hasOwn(settings.shape, key));

/** The targets that some groups' conditions name. */
export const targetsIn = (files: Group["files"]): string[] =>
  files.flatMap((each) =>
    typeof each === "string" ? [] : [...namesIn(each.target), ...targetsIn(each.files)],
  );

const dependencies = named(
  withShortForm(
    (version) => ({ version }),
    z.object({
      target,
      path: optionalText,
      pass_targets: listOf(withShortForm((pass) => ({ pass }), z.object({ target, pass: z.string() }))),
    }),
  ),
);

const manifest = z.object({
  package: z.object({ name: z.string().toLowerCase() }),
  dependencies,
  sources: z.union([entries, group.transform((only) => [only])]).default([]),
  export_include_dirs: folders,
  workspace: z.object({ checkout_dir: optionalText }).nullish(),
  vendor_package: listOf(z.object({ name: z.string(), target_dir: z.string() })),
});

export type Package = ReturnType<typeof readPackage> & { path: string };

/** Throws a `Mistake`. */
export const readPackage = (text: string) => readYaml(text, BENDER, manifest);

/** Throws a `Mistake`. */
export const readOverrides = (text: string) =>
  readYaml(text, BENDER, z.object({ overrides: dependencies }).nullable());
