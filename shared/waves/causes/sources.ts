// The files that a job ran, as lines of text.
import { Lines } from "../../base/lines.ts";
import type { Work } from "../../base/pacer.ts";
import { clip } from "../../base/text.ts";
import type { Design } from "../../rtl/design/design.ts";
import type { Place } from "../../rtl/logic/syntax.ts";

const MAX_TEXT = 160;

/** What a job keeps beside its waveform. */
export interface KeptSources {
  files: Map<string, { version: string }>;
  text(path: string): string | undefined;
  /** `tops` are the waveform's outermost scopes. */
  design(tops: string[]): Work<Design>;
}

export class Sources {
  readonly kept: KeptSources;
  readonly #texts = new Map<string, { text: string; lines: Lines }>();

  constructor(kept: KeptSources) {
    this.kept = kept;
  }

  file(path: string): { text: string; lines: Lines } | undefined {
    const text = this.#texts.has(path) ? undefined : this.kept.text(path);
    if (text !== undefined) this.#texts.set(path, { text, lines: new Lines(text) });
    return this.#texts.get(path);
  }

  /** Some lines as they are written. */
  span({ path, line }: Place, endLine = line): string {
    const file = this.file(path);
    return file ? file.text.slice(file.lines.start(line), file.lines.start(endLine + 1)) : "";
  }

  /** Some lines as a result shows them. */
  quote(at: Place, endLine = at.line): string {
    const text = this.span(at, endLine).slice(0, 20 * MAX_TEXT);
    return clip(
      text
        .replaceAll(/\/\/.*/g, "")
        .replaceAll(/\s+/g, " ")
        .trim(),
      MAX_TEXT,
    );
  }
}
