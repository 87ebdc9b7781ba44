// The results of the source tools, in the forms that editors and engineers know.
import * as z from "zod/mini";
import { printable, say, table } from "../base/terminal.ts";

const place = { path: z.string(), line: z.number() };
const at = ({ path, line }: { path: string; line: number }) => `${printable(path)}:${line}`;
const lines = (texts: string[]) => texts.map((text) => `${text}\n`).join("");

export const Matches = z.object({
  matches: z.array(
    z.object({ ...place, column: z.number(), preview: z.string(), previewLine: z.optional(z.number()) }),
  ),
  skippedPaths: z.array(z.string()),
});

/** `path:line:column:text`, with context lines as `grep` marks them. */
export function renderMatches({ matches, skippedPaths }: z.infer<typeof Matches>): string {
  if (skippedPaths.length > 0)
    say(
      `Skipped files that are not UTF-8, too large or links, such as ${skippedPaths.slice(0, 5).map(printable).join(", ")}.`,
    );
  const blocks = matches.map(({ path, line, column, preview, previewLine = line }) => {
    const shown = preview.split("\n").map((text, index) => {
      const label = previewLine + index === line ? `:${line}:${column}:` : `-${previewLine + index}-`;
      return printable(path) + label + text.split("\t").map(printable).join("\t");
    });
    return lines(shown);
  });
  return blocks.join(matches.some(({ previewLine }) => previewLine) ? "--\n" : "");
}

export const Hierarchy = z.object({
  entries: z.array(
    z.object({ instance: z.string(), module: z.string(), depth: z.number(), state: z.string(), ...place }),
  ),
  candidates: z.array(z.object({ module: z.string(), nodes: z.number() })),
  duplicates: z.array(z.object({ module: z.string(), paths: z.array(z.string()) })),
  warnings: z.optional(z.array(z.string())),
});

export function renderHierarchy({
  entries,
  candidates,
  duplicates,
  warnings = [],
}: z.infer<typeof Hierarchy>): string {
  const continues = (depth: number, after: number) =>
    entries.slice(after + 1).find((entry) => entry.depth <= depth)?.depth === depth;
  const rows = entries.map((entry, index) => {
    const { instance, module, depth, state } = entry;
    const rails = Array.from({ length: depth }, (_, level) => {
      const goesOn = continues(level + 1, index);
      if (level + 1 < depth) return goesOn ? "│  " : "   ";
      return goesOn ? "├─ " : "└─ ";
    });
    const name = depth === 0 ? module : `${instance}: ${module}`;
    return [`${rails.join("")}${printable(name)}${state === "expanded" ? "" : ` (${state})`}`, at(entry)];
  });
  const notes = [
    ...(candidates.length > 0
      ? [`Other roots: ${candidates.map(({ module, nodes }) => `${module} (${nodes})`).join(", ")}`]
      : []),
    ...duplicates.map(
      ({ module, paths: [used, ...others] }) => `${module} is taken from ${used}, not ${others.join(", ")}`,
    ),
    ...warnings,
  ];
  return lines([
    rows.length > 0 ? table(rows) : "No modules.",
    ...(notes.length > 0 ? ["", ...notes.map(printable)] : []),
  ]);
}

const declared = { name: z.string(), type: z.string(), dimensions: z.optional(z.string()) };
const instance = { instance: z.string(), module: z.string() };

export const Outline = z.object({
  modules: z.array(
    z.object({
      name: z.string(),
      kind: z.string(),
      ...place,
      parameters: z.array(
        z.object({ ...declared, default: z.nullable(z.string()), local: z.optional(z.boolean()) }),
      ),
      ports: z.array(z.object({ ...declared, direction: z.nullable(z.string()) })),
      instances: z.array(z.object({ ...instance, line: z.number() })),
      instantiatedIn: z.array(z.object({ ...instance, ...place })),
      continued: z.optional(z.boolean()),
    }),
  ),
  warnings: z.optional(z.array(z.string())),
});

export function renderOutline({ modules, warnings = [] }: z.infer<typeof Outline>): string {
  const named = ({ name, dimensions }: { name: string; dimensions?: string }) =>
    dimensions ? `${name} ${dimensions}` : name;
  const blocks = modules.flatMap((unit) => {
    const rows = [
      ...unit.parameters.map((each) => [
        each.local ? "localparam" : "parameter",
        each.type,
        named(each) + (each.default === null ? "" : ` = ${each.default}`),
      ]),
      ...unit.ports.map((port) => [port.direction ?? "port", port.type, named(port)]),
      ...unit.instances.map((each) => ["instance", each.module, each.instance]),
      ...unit.instantiatedIn.map((use) => ["used in", use.module, `${use.instance} (${at(use)})`]),
    ];
    const body =
      rows.length > 0
        ? [table(rows.map(([kind = "", ...rest]) => [`  ${kind}`, ...rest.map(printable)]))]
        : [];
    return unit.continued ? body : [`${unit.kind} ${printable(unit.name)} (${at(unit)})`, ...body];
  });
  return lines([...(modules.length > 0 ? blocks : ["No modules."]), ...warnings.map(printable)]);
}
