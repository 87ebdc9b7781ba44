// A job as the engine sees it. No text of the user's enters a Yosys script: options go to slang in a file
// of their own, quoted, and paths are spelled in characters that mean nothing to either program.
import { posix } from "node:path";
import type { JobDiagnostic } from "../../../../shared/jobs/protocol/plan.ts";
import { isRtlFile } from "../../../../shared/sources/source-text.ts";
import type { Job } from "../common/engine.ts";
import { asToolsRead } from "../common/source-text.ts";
import { type Item, SourceFile } from "./items.ts";
import type { YosysRequest } from "./yosys-thread.ts";

export type SourcePosition = Pick<JobDiagnostic, "path" | "line" | "column">;

/** Our own names end in `~`, since a design's data files lie beside them. */
const ROOT = "project~";
const STUBS = "stubs~";
export const DIAGNOSTICS_FILE = "diagnostics~";
const MENTIONS = "mentions~";
const OLD_KEYWORDS = '`begin_keywords "1364-2005" ';
const OPTIONS = "options~";

export const READ = [
  "read_slang -j 1 --single-unit --allow-use-before-declare --relax-string-conversions",
  "--libraries-inherit-macros --allow-lib-module-redef",
  `--allow-toplevel-iface-ports --error-limit 200 --diag-column-unit byte --diag-json ${DIAGNOSTICS_FILE}`,
].join(" ");
/** Ends a `read_slang` command, after its options and any files of its own. */
export const DESIGN = `-f ${OPTIONS}`;

/** slang reads `*`, `?`, `...` and `,` in a path as a pattern, even in quotes. */
const plain = (path: string) =>
  path.replaceAll(
    /[^\w./-]|\.(?=\.)|_(?=_proto__)/g,
    (unit) => `~${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

const quoted = (word: string) => `'${word.replaceAll(/\p{Cc}/gu, " ").replaceAll("'", `'"'"'`)}'`;

const DECLARATION = /\b(?:module|interface|program)\s+(?:automatic\s+|static\s+)?([A-Za-z_][\w$]*)/g;

/** An item, and the file that holds it. */
export interface LocatedItem {
  path: string;
  file: SourceFile;
  item: Item;
  /** The token that was asked for. */
  token: number;
}

export class Inputs {
  readonly job: Job;
  /** The sources that are read with the keywords of Verilog-2005. */
  plainVerilog = new Set<string>();
  /** Whether `translate_off` regions are read too. */
  readsAll = false;
  /** From each spelling to the project's path. */
  readonly #paths = new Map<string, string>();
  readonly #parsed = new Map<string, SourceFile>();
  readonly #leftOut = new Map<string, Set<Item>>();

  constructor(job: Job) {
    this.job = job;
    for (const path of job.files.keys()) {
      // An include spells the rest of a path as it is, from any folder on.
      const names = path.split("/");
      for (let cut = 0; cut <= names.length; cut++)
        this.#paths.set([ROOT, ...names.slice(0, cut).map(plain), ...names.slice(cut)].join("/"), path);
    }
  }

  /** The engine's file system, with each source as `rewrite` gives it, and `without` some more items. */
  files(
    rewrite: (text: string, isPlainVerilog: boolean) => string = (text) => text,
    without: LocatedItem[] = [],
  ): YosysRequest["files"] {
    const { plan } = this.job;
    const sources = new Set(plan.sources);
    const contents = new Map<string, Buffer>();
    const more = Map.groupBy(without, ({ path }) => path);
    const declared = new Set<string>();
    for (const path of this.job.files.keys()) {
      const items = [...(this.#leftOut.get(path) ?? []), ...(more.get(path) ?? []).map(({ item }) => item)];
      const text = items.length > 0 ? this.source(path).without(items) : this.text(path);
      // An include has the keywords of whichever source reads it.
      const isPlainVerilog = sources.has(path) ? this.plainVerilog.has(path) : this.plainVerilog.size > 0;
      const isSource = sources.has(path) || isRtlFile(path);
      if (isSource) for (const [, name = ""] of text.matchAll(DECLARATION)) declared.add(name);
      contents.set(path, Buffer.from(isSource ? rewrite(text, isPlainVerilog) : text, "latin1"));
    }
    const files: YosysRequest["files"] = new Map();
    for (const [spelling, path] of this.#paths) files.set(spelling, contents.get(path) ?? "");
    // slang warns of an include folder that is not there.
    for (const folder of plan.includeDirs) files.set(`${spelled(folder)}/~`, "");
    // Files share their macros by being one text, in which a module left open would swallow the next file.
    // A package is legal only outside any module, so one after each file shows where that happens.
    for (const [index, path] of plan.sources.entries()) {
      const isPlain = this.plainVerilog.has(path);
      const marker = `\`begin_keywords "1800-2017"\npackage bondpad$end${index}; endpackage\n\`end_keywords\n`;
      files.set(`ends~/${index}`, (isPlain ? "`end_keywords\n" : "") + marker);
      if (!isPlain) continue;
      files.set(`starts~/${index}`, OLD_KEYWORDS);
      // A library is a unit of its own, which no file before it reaches.
      if (plan.libraries.includes(path)) {
        const text = (contents.get(path)?.toString() ?? "").replace(/^\ufeff/, "");
        files.set(spelled(path), `${OLD_KEYWORDS}${text}\n\`end_keywords\n`);
      }
    }
    // slang also judges each module that nothing mentions, such as a testbench, though it is no part of the top.
    const mentions = Array.from(declared, (name, index) => `\\${name} bondpad$${index} ();\n`).join("");
    files.set(MENTIONS, `module bondpad$mentions; if (0) begin\n${mentions}end endmodule\n`);
    return files.set(STUBS, plan.stubs).set(OPTIONS, this.#options().map(quoted).join("\n"));
  }

  #options(): string[] {
    const { plan } = this.job;
    const libraries = new Set(plan.libraries);
    const timescale = plan.timescale?.replaceAll(/\s/g, "") ?? "";
    return [
      "--no-synthesis-define",
      ...(this.readsAll ? ["--no-default-translate-off-format"] : []),
      `--top=${plan.top.replace(/^\\/, "")}`,
      `--timescale=${/^10{0,2}[munpf]?s\/10{0,2}[munpf]?s$/.test(timescale) ? timescale : "1ns/1ps"}`,
      ...plan.includeDirs.map((folder) => `--include-directory=${spelled(folder)}`),
      ...Object.entries(plan.defines).map(([name, value]) => `--define-macro=${name}=${value}`),
      ...Object.entries(plan.parameters).map(([name, value]) => `-G=${name}=${value}`),

      STUBS,
      MENTIONS,
      ...plan.sources.flatMap((path, index) => {
        if (libraries.has(path)) return [`--libfile=${spelled(path)}`];
        return [
          ...(this.plainVerilog.has(path) ? [`starts~/${index}`] : []),
          spelled(path),
          `ends~/${index}`,
        ];
      }),
    ];
  }

  /** A character for each byte that the engine gets. */
  text(path: string): string {
    return asToolsRead(this.job.files.get(path) ?? new Uint8Array());
  }

  source(path: string): SourceFile {
    const file = this.#parsed.get(path) ?? new SourceFile(this.text(path));
    this.#parsed.set(path, file);
    return file;
  }

  itemAt({ path, line, column }: SourcePosition): LocatedItem | undefined {
    if (path === null || line === null) return undefined;
    const file = this.source(path);
    const token = file.tokenAt(line, column ?? 1);
    const item = file.itemAt(token);
    return item && { path, file, item, token };
  }

  /** From now on the engine does not get this item. Returns false if it was left out already. */
  leaveOut({ path, item }: LocatedItem): boolean {
    const items = this.#leftOut.get(path) ?? new Set();
    const isNew = !items.has(item);
    this.#leftOut.set(path, items.add(item));
    return isNew;
  }

  /** Every name in the items that were left out. */
  namesLeftOut(): string[] {
    return [...this.#leftOut].flatMap(([path, items]) =>
      [...items].flatMap((item) => this.source(path).words(item)),
    );
  }

  /** The last line of a source, if the engine printed a place in the marker that follows it. */
  endBefore(printed: string): { path: string; line: number } | undefined {
    const path = this.job.plan.sources[Number(/^\/?ends~\/(\d+):/.exec(printed)?.[1])];
    return path === undefined ? undefined : { path, line: this.text(path).trimEnd().split("\n").length };
  }

  /** For `file:3:5` or `file:3.5-3.9`, as the engine prints them, if that is a file of the project. */
  placeOf(printed: string): SourcePosition | undefined {
    const [, file = "", line, column] = /^(.*):(\d+)[:.](\d+)(?:-[\d.]+)?$/.exec(printed) ?? [];
    const path = this.#paths.get(posix.normalize(file).replace(/^\//, ""));
    return path === undefined ? undefined : { path, line: Number(line), column: Number(column) };
  }
}

const spelled = (path: string) => posix.join(ROOT, plain(path));

export const startOf = ({ path, file, item }: LocatedItem): SourcePosition => ({
  path,
  ...file.placeOf(item.from),
});

export const formatPosition = ({ path, line }: SourcePosition): string => `${path}:${line}`;
