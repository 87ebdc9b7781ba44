// Reads a Makefile's variables, rules and includes without running anything. What only `make` could work out,
// such as a shell's output, becomes `UNKNOWN`.
import { posix } from "node:path";
import type { Work } from "../../base/pacer.ts";
import { hasSource, type Sources } from "../../sources/design-files.ts";
import { bestFirst, Locator } from "../../sources/locator.ts";
import { sourceText } from "../../sources/source-text.ts";
import { folderOf } from "./candidate.ts";
import { expand, UNKNOWN, words } from "./make-expressions.ts";

const MAX_LINES = 20_000;
/** The most characters of variables that are expanded in all. */
const MAX_EXPANDED = 8_000_000;
const ASSIGNMENT = /^((?:(?:export|override)\s+){0,2})([^\s:=?+!]+)\s*(:{0,3}=|[?+!]=)\s*(.*)$/;

export class Makefile {
  readonly folder: string;
  /** The prerequisites of each rule's targets, in the order of the rules. */
  readonly rules = new Map<string, string[]>();
  /** The start of each target's commands, as written. */
  readonly recipes = new Map<string, string>();
  /** The project's files that it includes. */
  readonly included = new Set<string>();
  /** Its include of cocotb's Makefile.sim, and the goal that was the default before that. */
  cocotb: { isActive: boolean; firstGoal: string | undefined } | undefined;
  /** False if it was too long to read to its end. */
  isComplete = true;
  readonly #sources: Sources;
  readonly #variables = new Map<string, { text: string; isDefault: boolean }>();
  /** Every text given to each variable, in inactive branches too. */
  readonly #written = new Map<string, string[]>();
  readonly #given: Record<string, string>;
  #lines = 0;
  #expanded = 0;

  /** `given` are variables of the command line. */
  static *read(sources: Sources, path: string, given: Record<string, string> = {}): Work<Makefile> {
    const makefile = new Makefile(sources, path, given);
    yield* makefile.#read(path);
    return makefile;
  }

  private constructor(sources: Sources, path: string, given: Record<string, string>) {
    this.#sources = sources;
    this.folder = folderOf(path);
    // The project's root stands in for the file system's.
    const here = `/${this.folder}`;
    this.#given = { CURDIR: here, PWD: here, ...given };
  }

  value(name: string): string {
    return this.#expand(`$(${name})`).trim();
  }

  /** The words that a variable could have under any condition. */
  possible(name: string): string[] {
    return (this.#written.get(name) ?? []).flatMap((text) => words(this.#expand(text)));
  }

  /** The lines of a target's recipe, with its prerequisites and variables put in. */
  commands(target: string): string[] {
    const needed = this.rules.get(target) ?? [];
    const automatic = (name: string) => (name === "$<" ? needed.slice(0, 1) : needed).join(" ");
    const lines = this.recipes.get(target)?.split("\n") ?? [];
    // The last may have been cut short.
    return lines.slice(0, -1).map((line) => this.#expand(line.replaceAll(/\$[<^]/g, automatic)));
  }

  /** Whether it is unset, or set with `?=`. */
  isOverridable(name: string): boolean {
    return this.#variables.get(name)?.isDefault ?? true;
  }

  /** A word as a path from the project's root. */
  resolve(word: string): string {
    return posix.resolve(`/${this.folder}`, word).slice(1);
  }

  #expand(text: string): string {
    return expand(text, (name) => {
      const value = Object.hasOwn(this.#given, name) ? this.#given[name] : this.#variables.get(name)?.text;
      this.#expanded += 10 + (value?.length ?? 0);
      return value;
    });
  }

  *#read(path: string): Work<void> {
    const file = this.#sources.files.find(path);
    if (!file || !hasSource(file)) return;
    this.#assign("MAKEFILE_LIST", "+=", `/${path}`);
    const text = sourceText(this.#sources.files.bytes(file)).replaceAll(/\\\r?\n/g, " ");
    const open: { isActive: boolean; wasTaken: boolean }[] = [];
    let inDefine = false;
    let rule: string[] | undefined;
    for (const written of text.split("\n")) {
      this.isComplete &&= ++this.#lines <= MAX_LINES && this.#expanded <= MAX_EXPANDED;
      if (!this.isComplete) return;
      yield;
      const line = written.replace(/(?<!\\)#.*/s, "").trim();
      const [word = ""] = line.split(/[\s(]/, 1);
      const rest = line.slice(word.length).trim();
      const isActive = open.at(-1)?.isActive ?? true;
      const assignment = ASSIGNMENT.exec(line);
      if (inDefine || word === "define") inDefine = word !== "endef";
      else if (line === "") continue;
      else if (rule && written.startsWith("\t")) {
        for (const target of rule)
          this.recipes.set(target, `${this.recipes.get(target) ?? ""}${line}\n`.slice(0, 2000));
      } else if (/^ifn?(?:eq|def)$/.test(word)) {
        const holds = isActive && this.#holds(line);
        open.push({ isActive: holds, wasTaken: holds || !isActive });
      } else if (word === "else") {
        const { wasTaken = true } = open.pop() ?? {};
        const holds = !wasTaken && (rest === "" || this.#holds(rest));
        open.push({ isActive: holds, wasTaken: wasTaken || holds });
      } else if (word === "endif") open.pop();
      else if (assignment) {
        const [, , name = "", operator = "", value = ""] = assignment;
        this.#written.set(name, [...(this.#written.get(name) ?? []).slice(-50), value]);
        if (isActive) this.#assign(name, operator, value);
        rule = undefined;
      } else if (/^[-s]?include$/.test(word)) yield* this.#include(rest, isActive, path);
      else rule = this.#addRule(line, isActive) ?? rule;
    }
  }

  #assign(name: string, operator: string, value: string): void {
    const known = this.#variables.get(name);
    if (operator === "?=" && known) return;
    const own =
      operator === "!=" ? `$(shell ${value})` : operator.startsWith(":") ? this.#expand(value) : value;
    const text = operator === "+=" && known ? `${known.text} ${own}` : own;
    this.#variables.set(name, { text, isDefault: operator === "?=" });
  }

  #holds(condition: string): boolean {
    const [, negated, kind, operands = ""] = /^if(n?)(eq|def)\s*(.*)$/.exec(condition) ?? [];
    if (kind === "def") return (this.value(operands) !== "") !== Boolean(negated);
    const pair = operands.startsWith("(")
      ? operands.slice(1, -1)
      : operands.replace(/["']\s+["']/, ",").slice(1, -1);
    const [left = "", right = ""] = this.#expand(pair).split(",");
    return (left.trim() === right.trim()) !== Boolean(negated);
  }

  /** Gives its targets, or undefined if the line is no rule. */
  #addRule(line: string, isActive: boolean): string[] | undefined {
    const [, targets, after = ""] = /^([^:=]+)::?([^;]*)/.exec(this.#expand(line)) ?? [];
    if (targets === undefined) return undefined;
    // With `=`, it gives its targets a variable.
    const names = isActive && !after.includes("=") ? words(targets).slice(0, 200) : [];
    for (const target of names)
      this.rules.set(target, [...(this.rules.get(target) ?? []), ...words(after)].slice(0, 200));
    return names;
  }

  *#include(names: string, isActive: boolean, from: string): Work<void> {
    const { files } = this.#sources;
    for (const word of words(this.#expand(names))) {
      // After a root that a shell or the environment gives, the rest of the path may still tell the file.
      const end = word.slice(word.lastIndexOf(UNKNOWN) + 1).replace(/^(?:\.{0,2}\/)+/, "");
      const isOwn = posix.basename(word) !== "Makefile.sim";
      const file =
        files.find(this.resolve(word)) ??
        (isOwn && word.includes("/")
          ? bestFirst(new Locator(files, () => false).bySuffix(end), from)[0]
          : undefined);
      if (!isOwn && !this.cocotb?.isActive && (!file || file.path.includes("cocotb"))) {
        const firstGoal = this.rules.keys().find((target) => !/^\.|%/.test(target));
        this.cocotb = { isActive, firstGoal };
      } else if (file && isActive && !this.included.has(file.path)) {
        this.included.add(file.path);
        yield* this.#read(file.path);
      }
    }
  }
}
