// Where a job's files go in the sandbox, and the names by which the tools are told of them.
import { posix } from "node:path";
import { isRtlFile } from "../../../../shared/sources/source-text.ts";
import type { Stop } from "../../judge/judge.ts";
import type { SandboxEntry } from "../../sandbox/sandbox.ts";
import { dataLinks } from "../common/data-links.ts";
import type { Job } from "../common/engine.ts";
import { asToolsRead } from "../common/source-text.ts";
import { designMessages } from "./design-messages.ts";
import { type MemoryLoad, memoryLoads } from "./memory-loads.ts";
import { dumpsUnconditionally } from "./probes.ts";
import { codeOf, withIncludesAt, withoutByteOrderMark, withUnitsRenamed } from "./source-edits.ts";
import { endsWithStop, stopAt } from "./stops.ts";

/** Compilers run here. Bondpad's own files are beside it, where no project path can collide with them. */
export const PROJECT = "project";
/** A simulation runs in a tree of its own, deep enough for a name that climbs above the project. */
const RUN = "run";
const RUN_ROOT = `${RUN}/_/_/_/_`;

const IN_SANDBOX = new RegExp(`^(?:/[^/]+)*?/${PROJECT}/`);
const PLAIN_NAME = /^[\w.][\w.-]*$/;
const ALIAS = /__alias\d+__(?:\.s?v)?/g;
const WRITTEN_NAME = /\$(?:dumpfile|fopen|writemem[hb])\s*\(\s*(?:\{|\$sformatf\s*\()?\s*"([\w./-]*\/)/g;

export class JobLayout {
  readonly sources: string[];
  /** Those of `sources` that only serve as libraries. */
  readonly libraries: Set<string>;
  readonly includeDirs: string[];
  /** Where the simulation runs. It holds copies of the data files, so that writing one changes no other. */
  readonly runFolder: string;
  /** False when the testbench has no `$dumpvars`, or has it behind a switch that may be off, or the job overrides it. */
  readonly surelyDumps: boolean;
  readonly callsFinish: boolean;
  readonly isFromDesign: (line: string) => boolean;
  readonly #job: Job;
  readonly #texts: Map<string, string>;
  readonly #byName: Map<string, string[]>;
  readonly #entries = new Map<string, SandboxEntry>();
  readonly #loads = new Map<string, MemoryLoad[]>();
  readonly #aliases = new Map<string, string>();
  readonly #originals = new Map<string, string>();

  /** `prepare` makes a simulator's own changes to a source. */
  constructor(job: Job, prepare = (text: string) => text) {
    const { plan, files } = job;
    const compiled = new Set(plan.sources);
    const isSource = ([path]: [string, Uint8Array]) => isRtlFile(path) || compiled.has(path);
    this.#job = job;
    this.#texts = new Map(
      [...files].filter(isSource).map(([path, bytes]) => [path, withoutByteOrderMark(asToolsRead(bytes))]),
    );
    this.#byName = Map.groupBy(files.keys(), (path) => posix.basename(path));
    this.#add({ path: PROJECT });
    for (const [number, [path, original]] of [...files].entries()) {
      const text = this.#texts.get(path);
      const bytes =
        text === undefined ? original : Buffer.from(prepare(this.#edited(path, text, number)), "latin1");
      this.#add({ path: posix.join(PROJECT, path), bytes });
    }
    this.sources = plan.sources.map((path) => this.#plain(path));
    this.libraries = new Set(plan.libraries.map((path) => this.#plain(path)));
    this.includeDirs = [...new Set([...plan.includeDirs, "."].map((path) => this.#plain(path)))];

    const texts = [...this.#texts.values()];
    this.surelyDumps = plan.dumpsWaveform && !plan.dumpChoice && texts.some(dumpsUnconditionally);
    this.callsFinish = texts.some(
      (text) => (text.includes("$finish") && codeOf(text).includes("$finish")) || endsWithStop(text),
    );
    const testbench = plan.sources.find((path) => declares(this.#texts.get(path) ?? "", plan.top)) ?? "";
    this.isFromDesign = designMessages(this.#texts, testbench);
    // The plan of an older gateway names no folder.
    const dataFolders = plan.dataFolders.length > 0 ? plan.dataFolders : [posix.dirname(testbench)];
    this.runFolder = posix.join(RUN_ROOT, dataFolders[0] ?? ".");
    if (plan.operation === "simulate") this.#addData({ files, plan: { ...plan, dataFolders } }, texts);
  }

  /** Any file may be included as a source. */
  sourceText(path: string): string {
    return this.#texts.get(path) ?? asToolsRead(this.#job.files.get(path) ?? new Uint8Array());
  }

  /** A line of one of the project's sources, or the empty text. */
  sourceLine(path: string | null, line: number | null): string {
    const text = this.#texts.get(path ?? "") ?? "";
    return text.split("\n", line ?? 0).at(-1) ?? "";
  }

  stopAt(named: string, line: number): Stop | undefined {
    return stopAt(this.#texts.get(this.projectPath(named) ?? "") ?? "", line);
  }

  /** What a simulation finds under a name when it starts. */
  dataFile(name: string): Uint8Array | undefined {
    return this.#entries.get(posix.join(this.runFolder, name))?.bytes;
  }

  /**
   * Whether the `$readmem` that a tool points at names its last address. If it points at a macro, any
   * `$readmem` counts.
   */
  loadsRange(named: string, line: number): boolean {
    const callsIn = (path: string) =>
      this.#loads.get(path) ??
      this.#loads.set(path, memoryLoads(this.#texts.get(path) ?? "")).get(path) ??
      [];
    const here = callsIn(this.projectPath(named) ?? "").filter(({ from, to }) => from <= line && line <= to);
    return (here.length > 0 ? here : [...this.#texts.keys()].flatMap(callsIn)).some(({ hasEnd }) => hasEnd);
  }

  get texts(): Iterable<string> {
    return this.#texts.values();
  }

  get entries(): SandboxEntry[] {
    return [...this.#entries.values()];
  }

  /** A tool's text with the project's own names in it. */
  restore(text: string): string {
    return this.#originals.size === 0
      ? text
      : text.replace(ALIAS, (alias) => this.#originals.get(alias) ?? alias);
  }

  /**
   * The project's file that a tool means, if it means one. Verilator's assertions leave the folder out, and it
   * gives an include that lies beside its source an absolute path.
   */
  projectPath(named: string): string | null {
    const inside = named.replace(IN_SANDBOX, "");
    const path = posix.relative(`/${PROJECT}`, posix.join("/", PROJECT, inside));
    if (this.#job.files.has(path)) return path;
    const [only = null, other] = this.#byName.get(path) ?? [];
    return other === undefined ? only : null;
  }

  /** A text without the project path at its end. */
  withoutPath(text: string): string {
    const candidates = this.#job.files.keys().filter((path) => text.endsWith(path));
    const rest = text.slice(0, text.length - Math.max(0, ...candidates.map((path) => path.length)));
    return rest.replace(/(?:\.\.\/project\/|\.\/)+$/, "");
  }

  #edited(path: string, text: string, number: number): string {
    const { shadowed, includes } = this.#job.plan;
    const own = <T>(record: Record<string, T>) => (Object.hasOwn(record, path) ? record[path] : undefined);
    // No folder that a simulator searches has this path in it, but the one where it runs.
    const exact = Object.entries(own(includes) ?? {}).map(
      ([name, file]) => [name, `../${PROJECT}/${this.#plain(file)}`] as const,
    );
    return withUnitsRenamed(withIncludesAt(text, new Map(exact)), own(shadowed) ?? [], `__shadowed${number}`);
  }

  #addData(job: Job, texts: string[]): void {
    this.#add({ path: this.runFolder });
    for (const [name, path] of dataLinks(job))
      this.#add({ path: posix.join(this.runFolder, name), bytes: job.files.get(path) ?? new Uint8Array() });
    // A testbench's own makefile would have made the folders that it writes to.
    for (const [, folder = ""] of texts.flatMap((text) => [...text.matchAll(WRITTEN_NAME)]))
      this.#add({ path: posix.join(this.runFolder, folder, ".") });
  }

  /** The tools hand names on to shells and makefiles, so an unusual one is replaced by a link to it. */
  #plain(path: string): string {
    let folder = PROJECT;
    const names = posix.normalize(path).split("/").filter(Boolean);
    const plain = names.map((name) => {
      const parent = folder;
      folder = posix.join(parent, name);
      if (PLAIN_NAME.test(name)) return name;
      const alias =
        this.#aliases.get(name) ?? `__alias${this.#aliases.size}__${/\.s?v$/.exec(name)?.[0] ?? ""}`;
      this.#aliases.set(name, alias);
      this.#originals.set(alias, name);
      this.#add({ path: `${parent}/${alias}`, link: `./${name}` });
      return alias;
    });
    return plain.join("/") || ".";
  }

  /** Adds an entry with its folders, unless its place is taken or is outside the two trees. */
  #add(entry: SandboxEntry): boolean {
    const existing = this.#entries.get(entry.path);
    if (existing) return !existing.bytes && !existing.link;
    const isRoot = entry.path === PROJECT || entry.path === RUN;
    if (!isRoot && !(entry.path.includes("/") && this.#add({ path: posix.dirname(entry.path) })))
      return false;
    this.#entries.set(entry.path, entry);
    return true;
  }
}

function declares(text: string, top: string): boolean {
  return text
    .matchAll(/^[ \t]*(?:module|program)\s+(?:automatic\s+)?([\w$]+)/gm)
    .some(([, name]) => name === top);
}
