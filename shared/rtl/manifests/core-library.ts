// The cores of a project, by the names under which another can depend on them.
import { CallError } from "../../base/errors.ts";
import type { Work } from "../../base/pacer.ts";
import { ancestors, fileName } from "../../base/paths.ts";
import { formatCount } from "../../base/text.ts";
import type { Core } from "./core.ts";
import { applyFlags } from "./core-view.ts";
import { attempt, isCorePath, type ManifestSource } from "./source.ts";
import { readVlnv } from "./vlnv.ts";

export interface CoreSource extends ManifestSource {
  /** Whether a file is meant for FuseSoC, even if it has a mistake. */
  isCore(path: string): boolean;
  /** Throws for a mistake. */
  core(path: string): Core;
  library(): Work<CoreLibrary>;
}

export interface CoreLibrary {
  cores: Core[];
  byId: Map<string, Core[]>;
  /** The cores that can stand for each virtual one. */
  providers: Map<string, Set<Core>>;
  /** Why each of the other core files could not be read, by its path. */
  unread: Map<string, string>;
}

const MAX_CORES = 5000;

export function* readLibrary(source: CoreSource): Work<CoreLibrary> {
  const all = source.paths("");
  const markers = all.filter((path) => fileName(path) === "FUSESOC_IGNORE");
  const ignored = new Set(markers.map((path) => ancestors(path).at(-1) ?? ""));
  const paths = all.filter(
    (path) => isCorePath(path) && !["", ...ancestors(path)].some((folder) => ignored.has(folder)),
  );
  if (paths.length > MAX_CORES) {
    const message = `The project has more than ${formatCount(MAX_CORES)} cores. Put a file FUSESOC_IGNORE in the folders that are not needed.`;
    throw new CallError("COMPLEXITY_LIMIT_EXCEEDED", message);
  }
  const cores: Core[] = [];
  const unread = new Map<string, string>();
  for (const path of paths) {
    const core = attempt(() => source.core(path));
    if (!(core instanceof CallError)) cores.push(core);
    else if (source.isCore(path)) unread.set(path, core.message);
    yield;
  }
  const providers = new Map<string, Set<Core>>();
  for (const core of cores) {
    for (const written of core.content.virtual) {
      const id = readVlnv(applyFlags(written, new Set()) ?? "")?.id;
      if (id) providers.set(id, (providers.get(id) ?? new Set<Core>()).add(core));
    }
    yield;
  }
  return { cores, byId: Map.groupBy(cores, ({ vlnv }) => vlnv.id), providers, unread };
}
