// SymbiYosys's tasks.
import { CallError } from "../../base/errors.ts";
import type { Work } from "../../base/pacer.ts";
import type { FileEntry } from "../../files/files.ts";
import { attempt } from "../../rtl/manifests/source.ts";
import { readSbyList, textOfSby } from "../../rtl/sby/list.ts";
import { readTask } from "../../rtl/sby/tasks.ts";
import { stemOf } from "../../rtl/testbenches.ts";
import type { Sources } from "../../sources/design-files.ts";
import { ListSource } from "../../sources/manifests.ts";
import type { Candidate, Driven } from "./candidate.ts";
import { gapsOf, judgingSettings } from "./manifest-lists.ts";

const MAX_TASKS = 200;

export function* sbyTests(
  sources: Sources,
  files: FileEntry[],
  warnings: string[],
): Work<{ targets: Candidate[]; driven: Driven[] }> {
  const source = new ListSource(sources.files, sources.outlines.manifests);
  const { blackboxes } = judgingSettings(sources);
  const [targets, driven]: [Candidate[], Driven[]] = [[], []];
  for (const { path } of files) {
    const all = attempt(() => readTask(textOfSby(path, source), ""));
    const { names = [], defaults = [] } = all instanceof CallError ? {} : all;
    if (names.length > MAX_TASKS)
      warnings.push(`Only the first ${MAX_TASKS} tasks of ${path} are targets. Split it.`);
    for (const task of names.length > 0 ? names.slice(0, MAX_TASKS) : [undefined]) {
      yield;
      const list = attempt(() => readSbyList(path, task, source));
      const isBroken = list instanceof CallError;
      const { needs, lacks } = isBroken
        ? { needs: [], lacks: [`a task that can be read (${list.message})`] }
        : gapsOf(list);
      const isOnRequest = task !== undefined && !defaults.includes(task) && needs.length === 0;
      const [top = null] = isBroken ? [] : list.tops;
      if (top) driven.push({ name: top, by: path });
      targets.push({
        name: `sby:${stemOf(path)}${task === undefined ? "" : `:${task}`}`,
        operation: "prove",
        origin: "sby",
        top,
        path,
        rtl: {
          fileList: path,
          ...(task !== undefined && { coreTarget: task }),
          ...(blackboxes && { blackboxes }),
        },
        needs: isOnRequest ? ["its top in bondpad.json, since it is not a default task"] : needs,
        lacks,
      });
    }
  }
  return { targets, driven };
}
