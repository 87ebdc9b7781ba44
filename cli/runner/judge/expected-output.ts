// Compares a simulation's output with the file that `rtl.expect` names, a line at a time.
import { clip } from "../../../shared/base/text.ts";
import { sourceText } from "../../../shared/sources/source-text.ts";

const quote = (line: string) => `"${clip(line, 300)}"`;

export class ExpectedOutput {
  readonly #path: string;
  readonly #lines: string[];
  #count = 0;
  #difference: string | undefined;

  /** `withoutRemark` takes the simulator's own words from a line, since the file may be a saved log. */
  constructor(path: string, bytes: Uint8Array, withoutRemark: (line: string) => string | undefined) {
    this.#path = path;
    const lines = sourceText(bytes)
      .replace(/^\ufeff/, "")
      .split(/\r?\n/);
    if (lines.at(-1) === "") lines.pop();
    this.#lines = lines.flatMap((line) => withoutRemark(line) ?? []);
  }

  read(line: string): void {
    const expected = this.#lines[this.#count++];
    if (this.#difference !== undefined || line === expected) return;
    const wanted = expected === undefined ? "has ended" : `has ${quote(expected)}`;
    this.#difference = `line ${this.#count} of the output is ${quote(line)}, where ${this.#path} ${wanted}`;
  }

  /** Whether a line so far was not the expected one. */
  get hasDiffered(): boolean {
    return this.#difference !== undefined;
  }

  /** The first difference, once the output has ended. */
  get difference(): string | undefined {
    const missing = this.#lines[this.#count];
    if (this.#difference !== undefined || missing === undefined) return this.#difference;
    return `the output ends before line ${this.#count + 1} of ${this.#path}, ${quote(missing)}`;
  }
}
