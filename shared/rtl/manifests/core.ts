// A FuseSoC `.core` file in the format CAPI2, before any flag is applied.
import { z } from "zod";
import { FUSESOC, withAppends } from "./core-yaml.ts";
import { readVlnv } from "./vlnv.ts";
import { isMapping, listOf, Mistake, named, readYaml } from "./yaml.ts";

const texts = listOf(z.string());
const scalar = z.union([z.string(), z.boolean()]);

/** A key that CAPI2 lacks is kept, so that a misspelt one can be reported. */
const attributes = z.looseObject({
  file_type: z.string().optional(),
  is_include_file: z.boolean().optional(),
  include_path: z.string().optional(),
  copyto: z.string().optional(),
});

const fileset = z.looseObject({
  file_type: z.string().optional(),
  files: listOf(z.union([z.string(), z.record(z.string(), attributes)])),
  depend: texts,
});

const options = named(z.unknown());

const target = z.looseObject({
  default_tool: z.string().optional(),
  flow: z.string().optional(),
  flow_options: options,
  tools: named(options),
  flags: options,
  filesets: texts,
  parameters: texts,
  toplevel: z.union([z.string().transform((name) => [name]), texts]).default([]),
  generate: listOf(z.union([z.string(), z.record(z.string(), z.unknown())])),
  hooks: named(texts),
  vpi: texts,
  filters: texts,
});

const parameter = z.object({
  datatype: z.enum(["bool", "file", "int", "real", "str"]),
  paramtype: z.string(),
  default: scalar.nullish(),
});

const schema = z.preprocess(
  (value) => (isMapping(value) ? withAppends(value) : value),
  z.looseObject({
    name: z.string(),
    filesets: named(fileset),
    targets: named(target),
    parameters: named(parameter),
    virtual: texts,
    provider: z.object({ name: z.string() }).optional(),
  }),
);

/** The keys of CAPI2 that are not read, since they say nothing about a simulation. */
const PASSED_OVER = [
  "description",
  "license",
  "logical_name",
  "tags",
  "mapping",
  "generate",
  "generators",
  "scripts",
  "vpi",
];

const unknownKeys = (given: object, shape: object): string[] =>
  Object.keys(given).filter((key) => !Object.hasOwn(shape, key) && !PASSED_OVER.includes(key));

export const unreadKeys = {
  ofCore: (core: Core) => unknownKeys(core.content, schema.out.shape),
  ofTarget: (given: CoreTarget) => unknownKeys(given, target.shape),
  ofFileset: (given: Fileset) => unknownKeys(given, fileset.shape),
  ofFile: (given: FileAttributes) => unknownKeys(given, attributes.shape),
};

export type CoreTarget = z.output<typeof target>;
export type Fileset = z.output<typeof fileset>;
export type FileAttributes = z.output<typeof attributes>;
export type CoreParameter = z.output<typeof parameter>;
export type Core = ReturnType<typeof readCore> & { path: string };

/** Other tools name files `.core` too, and so do crashes. */
export const looksLikeCore = (start: string): boolean => /^\s*CAPI ?=/m.test(start);

/** Throws a `Mistake`. */
export function readCore(text: string) {
  if (/^\s*CAPI=1/.test(text))
    throw new Mistake("This is CAPI1, which FuseSoC 2 no longer reads. Convert it to CAPI2.", 1);
  if (!/^\uFEFF?[ \t]*CAPI=2:(?:\s|$)/.test(text)) throw new Mistake('The first line must be "CAPI=2:".', 1);
  const read = readYaml(text.replace(/^.*/, ""), FUSESOC, schema);
  const { name } = read.content;
  const vlnv = readVlnv(name);
  if (vlnv) return { ...read, vlnv };
  throw new Mistake("The name must be vendor:library:name:version.", read.lines.get(name) ?? 1);
}
