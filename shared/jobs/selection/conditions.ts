import type { Mention } from "../../rtl/mentions.ts";

/** The engine is chosen after the sources, so both sides of a test for one are followed. */
const ENGINE_MACROS = new Set(["VERILATOR", "verilator", "__ICARUS__", "__slang__"]);

/** The open conditionals of one file. */
export class Conditions {
  readonly #open: { outer: boolean; decided: boolean }[] = [];
  readonly #isDefined: (name: string) => boolean;
  active = true;

  constructor(isDefined: (name: string) => boolean) {
    this.#isDefined = isDefined;
  }

  /** Takes each mention in turn, and says whether it is code that the compiler sees. */
  admits({ kind, name }: Mention): boolean {
    if (kind === "ifdef" || kind === "ifndef") this.#open.push({ outer: this.active, decided: false });
    else if (kind === "endif") this.active = this.#open.pop()?.outer ?? true;
    else if (kind !== "elsif" && kind !== "else") return this.active;

    const open = this.#open.at(-1);
    if (!open || kind === "endif") return false;
    const defined = this.#isDefined(name);
    // An empty name stands for an expression, which is not evaluated.
    const unknown = kind !== "else" && !defined && (name === "" || ENGINE_MACROS.has(name));
    const holds = kind === "else" || defined === (kind !== "ifndef");
    this.active = open.outer && !open.decided && (holds || unknown);
    open.decided ||= holds && !unknown;
    return false;
  }
}
