// The files that a simulation or a synthesis may read.
import { posix } from "node:path";
import { KiB, MiB } from "../../base/limits.ts";
import { map, type Work } from "../../base/pacer.ts";
import { clip } from "../../base/text.ts";
import type { FileEntry, Files } from "../../files/files.ts";
import { MAX_TEXT_BYTES } from "../../files/size-rules.ts";
import { isRtlFile } from "../../sources/source-text.ts";
import type { Skip } from "../protocol/plan.ts";
import { skipping, someOf } from "../protocol/skipped.ts";
import type { SelectionContext, Use } from "./compilation.ts";
import type { Followed } from "./follow.ts";
import type { SelectionNotes } from "./notes.ts";

const MAX_FOLDERS = 6;
const MAX_SCANNED = 50_000;
const MAX_SPARE_FILES = 2000;
/** The most bytes of spare files that look like data, and of all other spare files. */
const [LIKELY_BYTES, OTHER_BYTES] = [8 * MiB, 256 * KiB];
const DATA_NAME =
  /\.(?:hex\w*|v?mem[hb]?|dat|data|txt|bin|vec|tv|csv|mif|coe|rom|ram|init|list|in|out|ref|gold\w*|exp\w*|sdf)$/i;

/** Where a data file's name may start, best first. A simulation runs in the first. */
export function dataFolders({ list }: SelectionContext, { uses }: Followed, topPath: string): string[] {
  const openers = uses.filter(({ mention }) => mention.kind === "data" || mention.kind === "computed");
  const beside = [topPath, ...openers.map(({ file }) => file.path)].map((path) => posix.dirname(path));
  const [testbench = ".", ...others] = beside;
  return [...new Set([list?.workingFolder ?? testbench, testbench, ".", ...others])].slice(0, MAX_FOLDERS);
}

/** The files that the sources' strings, or the given values, name. */
export function* namedData(
  context: SelectionContext,
  followed: Followed,
  folders: string[],
  values: string[],
  notes: SelectionNotes,
) {
  const { locator, spend } = context;
  const found = new Map<string, FileEntry | undefined>();
  const skipped: Skip[] = [];
  // A manifest says which file a name means, and the job gets it even if no source spells the name out.
  const copies = new Map(
    Array.from(context.list?.dataNames ?? [], ([name, path]) => [name, locator.within(["."], path)?.file]),
  );
  function look(name: string, use?: Use): void {
    if (name === "" || found.has(name)) return;
    const copy = copies.get(posix.normalize(name));
    if (copy) {
      found.set(name, copy);
      return;
    }
    spend(20);
    const from = use?.file.path ?? posix.join(folders[0] ?? ".", "_");
    const near = [...folders, posix.dirname(from)].flatMap(
      (folder) => locator.within([folder], name)?.file ?? [],
    );
    const candidates = near.length > 0 ? near : locator.bySuffix(name.replace(/^(?:\.\.?\/)+/, ""));
    const preferred = candidates.filter(({ path }) => context.isPreferred(path));
    const [file] = [...preferred, ...(near.length > 0 ? near : followed.compilation.rank(candidates, from))];
    found.set(name, file);

    // A file list fixes where the simulator runs, and so which file a name means.
    const isSettled = preferred.length > 0 || (context.list && locator.within(folders.slice(0, 1), name));
    const others = candidates.filter(({ version }) => version !== file?.version).map(({ path }) => path);
    if (file && others.length > 0 && !isSettled && !isRtlFile(name)) {
      const why = `The name ${name} is taken to mean ${file.path}. To choose another file, name it in paths.`;
      skipped.push(skipping(`the data in ${someOf([...new Set(others)])}`, why));
    }
    if (file || use?.mention.kind !== "data") return;
    const message = `The data file ${clip(name, 200)} is not in the project. ${locator.whyMissed(name) ?? ""}`;
    notes.add("warning", "missing-data", message.trim(), use);
  }
  for (const use of followed.uses) {
    if (use.mention.kind === "data" || use.mention.kind === "string") look(use.mention.name, use);
    yield;
  }
  for (const value of values) look(value.replace(/^"(.*)"$/, "$1"));
  for (const name of copies.keys()) look(name);
  const files = new Map([...found].flatMap(([name, file]) => (file ? [[name, file] as const] : [])));
  return { files, skipped, missing: [...found.keys()].filter((name) => !files.has(name)) };
}

/** Where a name is only known once the design runs: the files that it may mean, the likeliest first. */
export function* spareData(
  context: SelectionContext,
  { uses }: Followed,
  files: Files,
  folders: string[],
): Work<FileEntry[]> {
  if (!uses.some(({ mention }) => mention.kind === "computed")) return [];
  const strings = uses.filter(({ mention }) => mention.kind === "string").map(({ mention }) => mention.name);
  const extensions = new Set(strings.map((text) => /\.\w+$/.exec(text)?.[0]));
  const likeness = (path: string) =>
    context.isPreferred(path) ? 3 : extensions.has(posix.extname(path)) ? 2 : Number(DATA_NAME.test(path));
  const distance = (path: string) =>
    Math.min(...folders.map((folder) => posix.relative(`/${folder}`, `/${path}`).split("/").length));

  const others = Iterator.from(files.scan(""))
    .take(MAX_SCANNED)
    .filter(({ path, mode }) => (mode === "file" || mode === "executable") && !isRtlFile(path));
  const ranked = yield* map(others, (file) => ({
    file,
    likeness: likeness(file.path),
    distance: distance(file.path),
  }));
  ranked.sort((a, b) => b.likeness - a.likeness || a.distance - b.distance);
  const left = { likely: LIKELY_BYTES, other: OTHER_BYTES };
  const fitting = ranked.filter((each) => {
    const kind = each.likeness > 0 ? "likely" : "other";
    if (each.likeness < 3 && each.file.byteLength > left[kind]) return false;
    left[kind] -= each.file.byteLength;
    return true;
  });
  // A ROM image goes last. If the bundle has no room for it, the job says so.
  const taken = new Set(fitting.slice(0, MAX_SPARE_FILES));
  const large = ranked.filter((each) => each.likeness > 0 && each.file.byteLength > MAX_TEXT_BYTES);
  return [...new Set([...taken, ...large])].map(({ file }) => file);
}
