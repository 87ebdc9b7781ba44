// Reads the declarations of a value change dump (IEEE 1364, section 18).
import type { Words } from "./vcd-words.ts";
import type { Signal } from "./waveform.ts";

export interface Variable extends Signal {
  /** The identifier code that stands for its net in the changes. */
  code: string;
}

export type Declaration = Omit<Variable, "net">;

const MAX_NAME_LENGTH = 1024;
const MAX_SECTION_WORDS = 9;

export class HeaderReader {
  timescale: string | null = null;
  /** True once the changes begin. */
  isWhole = false;
  /** Whether a variable was left out, because its name or its code is too long. */
  droppedVariable = false;
  readonly #declare: (variable: Declaration) => void;
  readonly #prefixes: string[] = [];
  /** A keyword and the first words after it, until its `$end`. */
  #section: string[] | undefined;

  constructor(declare: (variable: Declaration) => void) {
    this.#declare = declare;
  }

  read(words: Words): void {
    while (!this.isWhole && words.next()) {
      const word = words.word();
      if (this.#section) {
        if (word === "$end") this.#close(this.#section);
        else if (this.#section.length < MAX_SECTION_WORDS) this.#section.push(word);
      } else if (word === "$enddefinitions") this.isWhole = true;
      // Migen once left out `$enddefinitions`.
      else if (word === "$dumpvars") [this.isWhole, words.end] = [true, words.start];
      else if (word.startsWith("$") && word !== "$end") this.#section = [word];
    }
  }

  #close([keyword, ...section]: string[]): void {
    this.#section = undefined;
    const prefix = this.#prefixes.at(-1) ?? "";
    if (keyword === "$timescale") this.timescale = section.join("").slice(0, 20) || null;
    else if (keyword === "$upscope") this.#prefixes.pop();
    else if (keyword === "$scope")
      this.#prefixes.push(
        prefix.length > MAX_NAME_LENGTH || !section[1] ? prefix : `${prefix}${section[1]}.`,
      );
    else if (keyword === "$var") {
      const [declared = "", size = "", code, ...rest] = section;
      const { reference, range } = referenceOf(rest);
      if (!code || !reference || !/^\d{1,9}$/.test(size)) return;
      const name = prefix + reference;
      const type = declared === "event" ? "event" : declared.includes("real") ? "real" : undefined;
      if (Math.max(name.length, code.length) > MAX_NAME_LENGTH) this.droppedVariable = true;
      else this.#declare({ name, width: Number(size), range, ...(type && { type }), code });
    }
  }
}

/** Parts a name from its range, before which VHDL's tools write no space. `[3]` is part of the name. */
function referenceOf(words: string[]): { reference: string; range: string } {
  const firstSelect = words.findIndex((word, at) => at > 0 && word.startsWith("["));
  const label = (firstSelect < 0 ? words : words.slice(0, firstSelect)).join(" ");
  const selects = firstSelect < 0 ? "" : words.slice(firstSelect).join("");
  const whole = label + selects;
  const range = /\[-?\d{1,10}:-?\d{1,10}\]$/.exec(whole.slice(-25))?.[0] ?? "";
  const reference = whole.slice(0, whole.length - range.length);
  // Verilog's escaped name runs on to a space, and VHDL's to a second backslash.
  const isEscaped = !selects && label.startsWith("\\") && !reference.endsWith("\\");
  return isEscaped ? { reference: asWord(whole), range: "" } : { reference: asWord(reference), range };
}

/** Icarus writes an array's word as an escaped name, `\regs[3]`, and other simulators as `regs[3]`. */
const asWord = (name: string): string =>
  name.replace(/(?<=^|\.)\\(?=[A-Za-z_][\w$]*\[-?\d+\](?:\[-?\d+:-?\d+\])?$)/, "");
