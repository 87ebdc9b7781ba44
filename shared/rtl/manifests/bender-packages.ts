// Which of the project's packages a Bender package depends on, and the order in which Bender compiles them.
import { posix } from "node:path";
import type { Work } from "../../base/pacer.ts";
import { comparePaths } from "../../base/paths.ts";
import { listSome } from "../../base/text.ts";
import type { Package } from "./bender.ts";
import { holds, targetsFor } from "./bender-targets.ts";
import { isOutside, type ListBuilder } from "./list-builder.ts";
import { type ManifestSource, mistakeIn } from "./source.ts";

export interface BenderSource extends ManifestSource {
  /** Throws for a mistake. */
  package(path: string): Package;
  /** The dependencies that a `Bender.local` replaces. Throws for a mistake. */
  overrides(path: string): Package["content"]["dependencies"] | undefined;
}

/** A dependency's folder, or undefined if Bender would have to fetch it. */
type Folders = Map<string, string | undefined>;

/** Each package with the targets that are set for it. It comes after those that it depends on, and `root` is last. */
export function* withPackages(root: Package, given: string[], source: BenderSource, builder: ListBuilder) {
  const rootName = root.content.package.name;
  const folders = overriddenFolders(root, source, builder);
  const packages = new Map([[rootName, root]]);
  for (const manifest of packages.values()) {
    for (const [name, { path }] of dependenciesOf(manifest)) {
      builder.count(1);
      if (!folders.has(name))
        folders.set(name, path ? builder.pathFrom(manifest.path, path) : checkoutOf(name, root, builder));
      const folder = folders.get(name);
      const found = folder === undefined ? undefined : builder.find(posix.join(folder, "Bender.yml"));
      if (found && !packages.has(name)) packages.set(name, source.package(found));
    }
    yield;
  }

  const ordered = yield* inOrder(packages, root);
  const targets = [...given];
  const used = new Set([rootName]);
  for (const [parent, manifest] of ordered.toReversed()) {
    if (!used.has(parent)) continue;
    for (const [name, dependency] of dependenciesOf(manifest)) {
      // Bender tests the root's conditions with the dependency's targets, and the others' with their own.
      const set = targetsFor(manifest === root ? name : parent, targets);
      if (!holds(dependency.target, set)) continue;
      used.add(name);
      builder.count(dependency.pass_targets.length);
      for (const { target, pass } of dependency.pass_targets)
        if (holds(target, set)) targets.push(`${name}:${pass}`);
      if (!packages.has(name)) reportMissing(name, folders.get(name), manifest, builder);
      yield;
    }
  }
  return ordered
    .filter(([name]) => used.has(name))
    .map(([name, manifest]) => ({ manifest, targets: targetsFor(name, targets) }));
}

const dependenciesOf = ({ content }: Package) =>
  Array.from(content.dependencies, ([name, dependency]) => [name.toLowerCase(), dependency] as const);

function overriddenFolders(root: Package, source: BenderSource, builder: ListBuilder): Folders {
  const folders: Folders = new Map();
  for (const file of [".bender.yml", "Bender.local"]) {
    const local = builder.pathFrom(root.path, file);
    for (const [written, { path }] of (source.isFile(local) && source.overrides(local)) || []) {
      const name = written.toLowerCase();
      folders.set(name, path ? builder.pathFrom(local, path) : checkoutOf(name, root, builder));
    }
  }
  return folders;
}

/** Where Bender has put a Git dependency, if the project holds that too. */
function checkoutOf(name: string, root: Package, builder: ListBuilder): string | undefined {
  const { workspace } = root.content;
  if (workspace?.checkout_dir) {
    const folder = builder.pathFrom(root.path, `${workspace.checkout_dir}/${name}`);
    return !isOutside(folder) && builder.source.isFolder(folder) ? folder : undefined;
  }
  const start = builder.pathFrom(root.path, `.bender/git/checkouts/${name}-`);
  const [only, ...others] = builder.source
    .paths(start)
    .filter((path) => /^[\da-f]{16}\/Bender\.yml$/.test(path.slice(start.length)));
  return only && others.length === 0 ? posix.dirname(only) : undefined;
}

function reportMissing(
  name: string,
  folder: string | undefined,
  { path }: Package,
  builder: ListBuilder,
): void {
  const what = `the Bender package ${name}`;
  const advice = "Add it to the project, and give its path in Bender.local.";
  const submodule = folder && builder.submoduleAt(folder);
  if (submodule) builder.lackSubmodule(submodule);
  else if (folder === undefined || isOutside(folder))
    builder.lackDependency(what, [name], `${path} takes it from outside the project. ${advice}`);
  else if (builder.source.isFolder(folder))
    builder.omit("detail", what, `${folder} has no Bender.yml, so it gives no sources.`);
  else builder.omit("absent", `${what}, in ${folder}`, `${path} depends on it, and that folder is missing.`);
}

/** The packages furthest from the root come first, and those equally far by name. */
function* inOrder(packages: Map<string, Package>, root: Package): Work<[string, Package][]> {
  const distances = new Map<string, number>();
  let names = new Set([root.content.package.name]);
  for (let distance = 0; names.size > 0; distance++) {
    if (distance > packages.size) {
      const message = `Dependencies form a circle through ${listSome([...names], 5, 80)}.`;
      throw mistakeIn(root.path, root.lines.get("dependencies") ?? 1, message);
    }
    const next = new Set<string>();
    for (const name of names) {
      distances.set(name, distance);
      const manifest = packages.get(name);
      for (const [each] of manifest ? dependenciesOf(manifest) : []) next.add(each);
      yield;
    }
    names = next;
  }
  const distanceOf = (name: string) => distances.get(name) ?? 0;
  return [...packages].sort(([a], [b]) => distanceOf(b) - distanceOf(a) || comparePaths(a, b));
}
