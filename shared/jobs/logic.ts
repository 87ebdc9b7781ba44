// The logic that a job simulated, from the files exactly as it ran them.
import { posix } from "node:path";
import type { Work } from "../base/pacer.ts";
import { fileName } from "../base/paths.ts";
import { Design } from "../rtl/design/design.ts";
import { Library } from "../rtl/design/library.ts";
import { inLikelyOrder } from "../sources/compile-order.ts";
import { isModuleFile } from "../sources/design-files.ts";
import { sourceText } from "../sources/source-text.ts";
import type { JobSources } from "./jobs.ts";

/**
 * `dumped` are the names of the dump's outermost scopes, without Verilator's `TOP`. They are all that tells
 * the top of a command job, whose defines and parameters are not known.
 */
export function* logicOfJob(job: JobSources, dumped: string[], engine?: string): Work<Design> {
  const { design, files } = job;
  const find = (path: string) => {
    const file = files.get(path);
    return file && { version: file.version, text: () => sourceText(job.bytes(file)) };
  };
  const byName = Map.groupBy(files.keys(), fileName);
  const libraries = new Set(design.libraries);
  const sources = design.command
    ? yield* inLikelyOrder([...files.keys()].filter(isModuleFile), (path) =>
        /\bendmodule\b/.test(find(path)?.text() ?? ""),
      )
    : design.sources;
  const library = yield* Library.of({
    sources,
    defines: {
      ...(engine === "verilator" && { VERILATOR: "1" }),
      ...(engine === "icarus" && { __ICARUS__: "1" }),
      ...design.defines,
    },
    file: find,
    include(name, from) {
      const near = [posix.dirname(from), ...design.includeDirs, "."].map((folder) =>
        posix.join(folder, name),
      );
      const others = byName.get(fileName(name))?.filter((path) => path.endsWith(`/${name}`)) ?? [];
      return (
        design.includes[from]?.[name] ??
        near.find((path) => files.has(path)) ??
        (others.length === 1 ? others[0] : undefined)
      );
    },
    rank: (path, name) => (design.shadowed[path]?.includes(name) ? 2 : Number(libraries.has(path))),
  });
  const tops = design.command ? dumped : [design.top, ...design.otherTops];
  return yield* Design.of(library, tops, design.parameters);
}
