// What a job gets that runs a command: a copy of the project.
import { anyPathMatcher } from "../../base/glob.ts";
import { filter, type Work } from "../../base/pacer.ts";
import { missingSubmodules } from "../../files/submodules.ts";
import type { Sources } from "../../sources/design-files.ts";
import { type Command, design } from "../protocol/plan.ts";
import type { Selection } from "./select.ts";
import { skippedSubmodules } from "./submodules.ts";

/** Documents, pictures and old waveforms go along only while the bundle has room. */
const SELDOM_READ = /\.(?:pdf|png|jpe?g|gif|svg|webp|bmp|mp4|docx?|pptx?|odt|gds|oas|vcd|fst|bit|sof)$/i;

export function* selectAllFiles(
  { files, settings }: Sources,
  name: string,
  command: Command,
): Work<Selection> {
  const { exclude = [], passPattern, failPattern, passOn, expect } = settings.rtl();
  const isExcluded = anyPathMatcher(exclude);
  const all = yield* filter(files.scan(""), ({ path, mode }) => mode !== "submodule" && !isExcluded(path));
  const withMode = (wanted: string) => all.filter(({ mode }) => mode === wanted).map(({ path }) => path);
  const noSources = {
    sources: [],
    includeDirs: [],
    defines: {},
    parameters: {},
    plusargs: [],
    stubs: "",
    modules: [],
  };
  return {
    design: design.parse({
      ...noSources,
      top: name,
      dumpsWaveform: false,
      passPattern,
      failPattern,
      passOn,
      expect,
      command: {
        ...command,
        executables: withMode("executable"),
        links: withMode("symlink"),
        submodules: missingSubmodules(files).filter((path) => !isExcluded(`${path}/`)),
      },
      skipped: skippedSubmodules(files),
    }),
    files: all.filter(({ path }) => !SELDOM_READ.test(path)),
    spare: all.filter(({ path }) => SELDOM_READ.test(path)).toSorted((a, b) => a.byteLength - b.byteLength),
    lacks: { names: [], source: true, computedNames: true },
    notes: [],
    systemVerilog: false,
  };
}
