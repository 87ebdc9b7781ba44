// A job as the engine sees it. No text of the user's enters a Yosys script: options go to slang in a file
// of their own, quoted, and paths are spelled in characters that mean nothing to either program.
import { posix } from "node:path";
import { sourceText } from "../../../shared/sources/source-text.ts";
import type { Job } from "../engine.ts";
import type { Run } from "./yosys-thread.ts";

const ROOT = "project";
export const STUBS = "stubs.sv";
export const DIAGNOSTICS = "diagnostics.json";

export const READ = [
  "read_slang -j 1 --single-unit --timescale 1ns/1ps --allow-use-before-declare --relax-string-conversions",
  `--allow-toplevel-iface-ports --error-limit 200 --diag-column-unit byte --diag-json ${DIAGNOSTICS}`,
].join(" ");
/** After the options of a pass, and any files of its own. */
export const DESIGN = "-f design.f";

/** slang reads `*`, `?`, `...` and `,` in a path as a pattern, even in quotes. */
const plain = (path: string) =>
  path.replaceAll(
    /[^\w./-]|\.(?=\.)|_(?=_proto__)/g,
    (unit) => `~${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

const quoted = (word: string) => `'${word.replaceAll(/\p{Cc}/gu, " ").replaceAll("'", `'"'"'`)}'`;

export class Inputs {
  readonly files: Run["files"] = new Map();
  /** From each spelling to the project's path. */
  readonly #paths = new Map<string, string>();
  readonly #ends = new Map<string, string>();
  readonly #sources: Job["files"];

  constructor({ plan, files }: Job) {
    for (const [path, bytes] of files) {
      const content = bytes[0] === 0xff || bytes[0] === 0xfe ? sourceText(bytes) : bytes;
      // An include spells the rest of a path as it is, from any folder on.
      const names = path.split("/");
      for (let cut = 0; cut <= names.length; cut++) {
        const spelling = [ROOT, ...names.slice(0, cut).map(plain), ...names.slice(cut)].join("/");
        this.files.set(spelling, content);
        this.#paths.set(spelling, path);
      }
    }
    const folders = plan.includeDirs.map((folder) => posix.join(ROOT, plain(folder)));
    // slang warns of an include folder that is not there.
    for (const folder of folders) this.files.set(`${folder}/~`, "");
    const words = [
      "--no-synthesis-define",
      `--top=${plan.top.replace(/^\\/, "")}`,
      ...folders.map((folder) => `--include-directory=${folder}`),
      ...Object.entries(plan.defines).map(([name, value]) => `--define-macro=${name}=${value}`),
      ...Object.entries(plan.parameters).map(([name, value]) => `-G=${name}=${value}`),
      STUBS,
      ...plan.sources.flatMap((path, index) => [`${ROOT}/${plain(path)}`, `ends/${index}.sv`]),
    ];
    // Files share their macros by being one text, in which a module left open would swallow the next file.
    // A package is legal only outside any module, so one after each file shows where that happens.
    plan.sources.forEach((path, index) => {
      this.files.set(`ends/${index}.sv`, `package bondpad$end${index}; endpackage\n`);
      this.#ends.set(`ends/${index}.sv`, path);
    });
    this.#sources = files;
    this.files.set(STUBS, plan.stubs);
    this.files.set("design.f", words.map(quoted).join("\n"));
  }

  /** The last line of a source, if the engine printed a place in the marker that follows it. */
  endBefore(printed: string): { path: string; line: number } | undefined {
    const path = this.#ends.get(printed.replace(/^\/|:.*/g, ""));
    const bytes = path === undefined ? undefined : this.#sources.get(path);
    if (path === undefined || !bytes) return undefined;
    return { path, line: sourceText(bytes).trimEnd().split("\n").length };
  }

  /** The project's path for one that the engine printed, if it is a file of the project. */
  pathOf(printed: string): string | undefined {
    return this.#paths.get(posix.normalize(printed).replace(/^\//, ""));
  }
}
