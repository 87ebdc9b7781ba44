// What the settings ask for, or the sources hold, and a job leaves out.
import type { FileEntry } from "../../files/files.ts";
import type { FileList } from "../../rtl/file-list.ts";
import { whyDoubtful } from "../../sources/left-out.ts";
import type { Skip } from "../protocol/plan.ts";
import { skipping, someOf } from "../protocol/skipped.ts";
import type { Followed } from "./follow.ts";

/** `compiled` are the listed files that the job gets. `warnings` are the sentences that explain the rest. */
export function skippedOfList(list: FileList, compiled: FileEntry[], warnings: string[]): Skip[] {
  const doubt = whyDoubtful(list);
  const causes = warnings.filter((warning) => warning !== doubt);
  const others = new Set(list.doubtful.map(({ other }) => other || "."));
  const read = new Set(compiled.map(({ path }) => path));
  const unread = list.files.filter((path) => !read.has(path));
  const absent = [...new Set([...list.missing, ...unread])];
  const quoted = [...list.defines].filter(([, value]) => /^"[\d'][\w']*"$/.test(value)).map(([name]) => name);
  const why =
    causes.length > 0
      ? causes.map((cause) => cause.replace(/\.?$/, ".")).join(" ")
      : "rtl.exclude takes it out.";
  return [
    ...list.omissions.map((omission) => skipping(omission.what, omission.why)),
    absent.length > 0 && skipping(`listed ${someOf(absent)}`, why),
    doubt !== undefined && skipping(`${someOf([...others])}, which the list may mean`, doubt),
    list.ignored.length > 0 &&
      skipping(
        `the list's ${someOf(list.ignored)}`,
        `Bondpad does not pass these on to a simulator: ${list.ignored.slice(0, 30).join(", ")}. A plusarg belongs in rtl.plusargs.`,
      ),
    quoted.length > 0 &&
      skipping(
        `Verilator's reading of ${someOf(quoted)}`,
        "A define in quotes is text, as it is to Icarus. If a number is meant, take the quotes away.",
      ),
  ].filter((skip) => skip !== false);
}

export function skippedOrder({ usedEarly }: Followed): Skip[] {
  if (!usedEarly) return [];
  const why = `${usedEarly.file.path} uses ${usedEarly.mention.name} before any listed file gives it, so macro files and packages are compiled first. List that file earlier.`;
  return [skipping("the list's order", why)];
}

export function skippedDelays({ uses }: Followed): Skip[] {
  const paths = new Set(uses.filter(({ mention }) => mention.kind === "delay").map(({ file }) => file.path));
  if (paths.size === 0) return [];
  const why = `The specify blocks or $sdf_annotate in ${someOf([...paths])} have no effect, as in both simulators by default. With rtl.pathDelays, Icarus applies the delays.`;
  return [skipping("path delays and timing checks", why)];
}

export function skippedBinds(files: FileEntry[], hasList: boolean): Skip[] {
  if (files.length === 0) return [];
  const paths = someOf(files.map(({ path }) => path));
  const why = `What ${paths} binds into the design is not compiled. To have it checked, ${hasList ? "list the file" : "name the file in paths"}.`;
  return [skipping(`the bind in ${paths}`, why)];
}

export function skippedStubs(names: string[]): Skip[] {
  if (names.length === 0) return [];
  const why = "rtl.blackboxes makes each an empty stub, whose outputs nothing drives.";
  return [skipping(`the inside of ${someOf(names)}`, why)];
}
