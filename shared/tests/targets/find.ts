import type { Work } from "../../base/pacer.ts";
import { decode } from "../../base/text.ts";
import type { Sources } from "../../sources/design-files.ts";
import type { FoundTargets, Target } from "./target.ts";

/** Throws if `bondpad.json` has a mistake. */
// oxlint-disable-next-line require-yield
export function* findTargets({ files, settings }: Sources): Work<FoundTargets> {
  const file = files.find("bondpad.json");
  const given: Record<string, Record<string, string>> = file
    ? JSON.parse(decode(files.bytes(file))).targets
    : {};
  const targets = Object.entries(given).map(
    ([name, { operation = "simulate", engine, command, cwd = "", results, ...rtl }]): Target => ({
      name,
      operation,
      engine,
      origin: "bondpad.json",
      top: rtl.top ?? null,
      path: "bondpad.json",
      rtl: { ...settings.rtl(), ...rtl },
      command: command ? { line: command, cwd, results, artifacts: [] } : undefined,
      needs: [],
      lacks: [],
    }),
  );
  return { targets, warnings: [] };
}
