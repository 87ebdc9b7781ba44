// Keeps the traces of the rows in sight, and asks for one page at a time, always of the newest wish.
import type { Frame, Source, Tools, Trace } from "./tools.ts";

export type Picture = Trace & Frame;

const isSame = (a: Frame, b: Frame | undefined) =>
  a.from === b?.from && a.to === b.to && a.columns === b.columns;

export class Layer {
  readonly #tools: Tools;
  readonly #source: Source;
  readonly #onLoad: (error?: unknown) => void;
  readonly #pictures = new Map<string, Picture>();
  #names: string[] = [];
  #frame: Frame = { from: 0, to: 0, columns: 1 };
  #isLoading = false;
  #hasFailed = false;

  constructor(tools: Tools, source: Source, onLoad: (error?: unknown) => void) {
    this.#tools = tools;
    this.#source = source;
    this.#onLoad = onLoad;
  }

  get isLoading() {
    return this.#isLoading;
  }

  /** The last picture, which may be of another frame. It is drawn in place until the new one comes. */
  latest(name: string): Picture | undefined {
    return this.#pictures.get(name);
  }

  current(name: string): Picture | undefined {
    const picture = this.latest(name);
    return isSame(this.#frame, picture) ? picture : undefined;
  }

  want(names: string[], frame: Frame) {
    // After a failure it tries again only for a new wish, and so never in a loop.
    if (!isSame(frame, this.#frame) || names.join() !== this.#names.join()) this.#hasFailed = false;
    [this.#names, this.#frame] = [names, frame];
    const missing = names.filter((name) => !this.current(name));
    if (missing.length === 0 || this.#isLoading || this.#hasFailed) return;
    this.#isLoading = true;
    void this.#load(missing, frame).then((error) => {
      this.#isLoading = false;
      this.#onLoad(error);
    });
  }

  async #load(names: string[], frame: Frame): Promise<unknown> {
    try {
      const traces = await this.#tools.traces(this.#source, names, frame, () => isSame(frame, this.#frame));
      for (const [index, name] of names.entries()) {
        const trace = traces[index];
        if (trace) this.#pictures.set(name, { ...trace, ...frame });
      }
      return undefined;
    } catch (error) {
      this.#hasFailed = true;
      return error;
    }
  }
}
