// A core as one set of flags shows it: `flag ? (text)` gives its text only where the flag is set.
import { clip } from "../../base/text.ts";
import type { Core, CoreTarget, Fileset } from "./core.ts";
import { mistakeIn } from "./source.ts";

export type Flags = ReadonlySet<string>;

const TOKEN = /\s*(?:(!\s*)?([^\s!?()]+)(\s*\?\s*\()?|(\)))/gy;

/** The words whose conditions hold, or undefined if the text is malformed. */
export function applyFlags(text: string, flags: Flags): string | undefined {
  if (!text.includes("?")) return text;
  const words: string[] = [];
  /** For each open bracket, whether it and all around it hold. */
  const open: boolean[] = [];
  let length = 0;
  for (const [token, not, word = "", opens, closes] of text.matchAll(TOKEN)) {
    length += token.length;
    const holds = open.at(-1) ?? true;
    if (opens) open.push(holds && flags.has(word) !== Boolean(not));
    else if (closes ? open.pop() === undefined : not) return undefined;
    else if (holds && !closes) words.push(word);
  }
  return open.length === 0 && length === text.trimEnd().length ? words.join(" ") : undefined;
}

export class CoreView {
  readonly core: Core;
  readonly target: CoreTarget | undefined;
  readonly #flags: Flags;

  /** A dependency is seen through its target `default`, though with the flags of the top core's target. */
  constructor(core: Core, flags: Flags, targetName = "default") {
    this.core = core;
    this.target = core.content.targets.get(targetName);
    this.#flags = flags;
  }

  text(written: string | undefined): string {
    const text = applyFlags(written ?? "", this.#flags);
    if (text !== undefined) return text;
    throw this.mistake(written ?? "", `${clip(written ?? "")} is not of the form flag ? (text).`);
  }

  list(written: string[] = []): string[] {
    return written.map((each) => this.text(each)).filter((each) => each !== "");
  }

  filesets(): Fileset[] {
    const named = new Map(this.target?.filesets.map((written) => [this.text(written), written]));
    return [...named].flatMap(([name, written]) => {
      const fileset = this.core.content.filesets.get(name);
      if (fileset || name === "") return fileset ?? [];
      throw this.mistake(written, `There is no fileset ${clip(name)}.`);
    });
  }

  /** An error at the line where a text is written. */
  mistake(written: string, message: string) {
    return mistakeIn(this.core.path, this.core.lines.get(written) ?? 1, message);
  }
}
