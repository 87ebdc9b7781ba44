// One job's recording together with the design that made it.
import { complete, type Work } from "../../base/pacer.ts";
import { shapeOf, valueOf } from "../../rtl/design/constants.ts";
import type { Design } from "../../rtl/design/design.ts";
import { locate } from "../../rtl/design/locate.ts";
import { isSignal, type Named } from "../../rtl/design/scope.ts";
import { type Shape, vector } from "../../rtl/design/shapes.ts";
import { type Bits, resize } from "../../rtl/values/bits.ts";
import { converted } from "../../rtl/values/evaluate.ts";
import { own } from "../../rtl/values/term.ts";
import { boundsOf } from "../choose.ts";
import type { Change, Signal, Waveform } from "../waveform.ts";
import { lastLineOf, nameOf, type Part, type Write } from "./evidence.ts";
import type { Values } from "./frame.ts";
import type { Directory } from "./pairs.ts";
import { extract } from "./parts.ts";
import { Replay } from "./replay.ts";
import { type KeptSources, Sources } from "./sources.ts";

const MAX_CONSTANT_DEPTH = 12;
/** How many changes of a vector are stepped over to find the last of some of its bits. */
const MAX_STEPS_BACK = 500;
const MAX_KEPT_VALUES = 20_000;

export interface Recorded {
  waveform: Waveform;
  sources: KeptSources | undefined;
  /** Whether its simulator has no `x` and `z`. */
  isTwoState: boolean;
}

type Word = Pick<Part, "variable" | "word">;

/** Simulators number the generate blocks without a label in their own ways. */
const unnumbered = (name: string) => name.replaceAll(/\bgenblk\d+/g, "genblk");

export class Run {
  readonly waveform: Waveform;
  readonly isTwoState: boolean;
  readonly sources: Sources | undefined;
  design: Design | undefined;
  /** How much reading and replaying was done, so that a caller can stop. */
  work = 0;
  readonly #signals: Map<string, Signal>;
  #unnumbered: Map<string, [string, Signal][]> | undefined;
  readonly #changes = new Map<string, Change | undefined>();
  readonly #constants = new Map<Named, Write | undefined>();
  #depth = 0;

  private constructor({ waveform, sources, isTwoState }: Recorded, directory: Directory) {
    this.waveform = waveform;
    this.isTwoState = isTwoState;
    this.sources = sources && new Sources(sources);
    this.#signals = directory.byName;
  }

  static *of(recorded: Recorded, directory: Directory): Work<Run> {
    const run = new Run(recorded, directory);
    const tops = new Set(
      directory.byName.keys().map((name) => name.slice(0, Math.max(name.indexOf("."), 0))),
    );
    if (recorded.sources) run.design = yield* recorded.sources.design([...tops]);
    return run;
  }

  /** What the source calls a name of the waveform, or why that cannot be told. */
  place(name: string): Word | { reason: string } {
    if (!this.design) return { reason: "the job's sources are not kept" };
    if (this.design.tops.length === 0)
      return { reason: "the job has no top module in Verilog, so its sources are not read" };
    const found = locate(this.design, name);
    if ("reason" in found) return found;
    const { named: variable, selects } = found;
    if (selects.length > variable.declaration.unpacked.length)
      return { reason: "it is dumped as a part of a variable" };
    return { variable, word: selects.map((index) => `[${index}]`).join("") };
  }

  signalOf(word: Word): Signal | undefined {
    const name = nameOf(word);
    const signal = this.#signals.get(name);
    if (signal || !name.includes("genblk")) return signal;
    this.#unnumbered ??= Map.groupBy(
      this.#signals.entries().filter(([each]) => each.includes("genblk")),
      ([each]) => unnumbered(each),
    );
    const [only, second] = this.#unnumbered.get(unnumbered(name)) ?? [];
    return second ? undefined : only?.[1];
  }

  shapeOf(variable: Named): Shape | undefined {
    const declared = valueOf(variable)?.shape ?? shapeOf(variable);
    const signal = declared ? undefined : this.signalOf({ variable, word: "" });
    if (!signal || signal.type) return declared;
    const [left, right] = boundsOf(signal);
    const array = { left, right, element: vector(1), isUnpacked: false };
    return { width: signal.width, signed: variable.declaration.type.signed ?? false, array };
  }

  /** A word's value at the end of a time step, and since when it has held. */
  change(word: Word, time: number): Change | undefined {
    const signal = this.signalOf(word);
    if (!signal || signal.type === "event" || time < 0) return undefined;
    const key = `${signal.net} ${time}`;
    if (this.#changes.size > MAX_KEPT_VALUES) this.#changes.clear();
    if (!this.#changes.has(key)) {
      this.work += 5;
      this.#changes.set(key, complete(this.waveform.valueAt(signal.net, time)));
    }
    return this.#changes.get(key);
  }

  bitsAt(part: Part, time: number): Bits | undefined {
    const value = this.change(part, time)?.value;
    return value && !value.startsWith("=") ? extract(value, part.offset, part.bits.length) : undefined;
  }

  /** When some bits last changed. Undefined if that is not recorded, or lies too many changes of the word back. */
  *since(part: Part, time: number): Work<number | undefined> {
    const bits = this.bitsAt(part, time);
    let change = this.change(part, time);
    for (let steps = 0; change && steps < MAX_STEPS_BACK; steps++) {
      if (bits === undefined || this.bitsAt(part, change.time - 1) !== bits) return change.time;
      change = this.change(part, change.time - 1);
      yield;
    }
    return undefined;
  }

  /** The values that a replay reads. With `isBlind`, it knows only the constants. */
  values(timeOf: (variable: Named) => number, isBlind = false): Values {
    return {
      shapeOf: (variable) => this.shapeOf(variable),
      sample: (variable, word) => {
        const time = timeOf(variable);
        if (!isSignal(variable)) {
          const definition = this.definitionOf(variable);
          return { time, bits: definition?.bits ?? valueOf(variable)?.bits, via: definition && [definition] };
        }
        const value = isBlind ? undefined : this.change({ variable, word }, time)?.value;
        return { time, bits: value?.startsWith("=") ? undefined : value };
      },
    };
  }

  /** A parameter's value, as an assignment where it is given. What the simulator recorded goes first. */
  definitionOf(variable: Named): Write | undefined {
    if (this.#constants.has(variable) || this.#depth >= MAX_CONSTANT_DEPTH)
      return this.#constants.get(variable);
    this.#constants.set(variable, undefined);
    const { scope, declaration } = variable;
    const override = scope.overrides.get(declaration.name);
    const value = override?.value ?? declaration.value;
    if (!value) return undefined;
    this.#depth++;
    const width = this.shapeOf(variable)?.width;
    const term = new Replay(this.values(() => 0, true)).frame.term(value, override?.scope ?? scope);
    const { bits: computed, inputs } = own(converted(term, width, false));
    this.#depth--;
    const recorded = this.change({ variable, word: "" }, this.waveform.startTime ?? 0)?.value;
    const known = valueOf(variable)?.bits ?? "?";
    const bits =
      recorded && recorded.length === width && !recorded.startsWith("=")
        ? recorded
        : known.includes("?")
          ? computed
          : known;
    // A value that the job gives stands in no file.
    const at = override && value.at.path ? value.at : declaration.at;
    const endLine = value.at.path === at.path ? Math.max(lastLineOf(value), at.line) : at.line;
    const definition = {
      variable,
      word: "",
      offset: 0,
      bits: resize(bits, width ?? 1),
      at,
      endLine,
      inputs,
      guards: [],
      isCertain: true,
    };
    this.#constants.set(variable, definition);
    return definition;
  }
}
