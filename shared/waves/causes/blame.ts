// Gives a signal that differs its line, and tells whether it is a cause or only an effect.
import type { Work } from "../../base/pacer.ts";
import { type Named, pathOf, type Scope } from "../../rtl/design/scope.ts";
import type { Place } from "../../rtl/logic/syntax.ts";
import { plainName } from "../name-patterns.ts";
import { type Both, Contrast, type Parted } from "./contrast.ts";
import { Edits, type Side } from "./edits.ts";
import { nameOf, type Part, type Read, type Site, type Write } from "./evidence.ts";
import { pairKey } from "./pairs.ts";
import type { Agreement, Parting } from "./partings.ts";
import { extract } from "./parts.ts";
import type { Run } from "./run.ts";

const MAX_COPIES = 100;
const MAX_CANDIDATES = 4;

export interface Blame {
  /** The parting itself, or the one that it is only a copy of. */
  origin: Parting;
  at?: Place;
  text?: string;
  /** The other job's text, where that differs. */
  was?: string;
  /** The difference that it follows from. */
  after?: Parting;
  note?: string;
  isUnsure?: boolean;
  candidates?: Place[];
}

export class Blamer {
  readonly #runs: Both<Run>;
  readonly #scales: Both<number>;
  readonly #agree: Agreement;
  readonly #edits: Edits;
  readonly #contrast: Contrast;

  constructor(runs: Both<Run>, scales: Both<number>, agree: Agreement) {
    this.#runs = runs;
    this.#scales = scales;
    this.#agree = agree;
    this.#edits = new Edits(runs.ours.sources, runs.theirs.sources);
    this.#contrast = new Contrast(runs, this.#edits, agree);
  }

  /** Follows ports and plain assignments to where the value is made. */
  *of(parting: Parting): Work<Blame> {
    const seen = new Set<string>();
    for (let origin = parting; ;) {
      seen.add(origin.signal.name);
      const parted = yield* this.#parted(origin);
      if ("reason" in parted) return { origin, note: `No line: ${parted.reason}.` };
      const after = parted.input && this.#partingOf(parted.input);
      const isCopy =
        parted.isCopy &&
        after?.time === origin.time &&
        !seen.has(after.signal.name) &&
        seen.size < MAX_COPIES;
      if (isCopy) origin = after;
      else return { origin, after, ...(yield* this.#line(parted, !after)) };
    }
  }

  *#parted({ signal, time, value, expected }: Parting): Work<Parted | { reason: string }> {
    const name = plainName(signal.name);
    const [ours, theirs] = [this.#runs.ours.place(name), this.#runs.theirs.place(name)];
    if ("reason" in ours) return ours;
    if (isInFunction(ours.variable.scope))
      return { reason: "it is a variable of a function, which all its calls share" };
    const { at } = ours.variable.declaration;
    const declared = { ours: { at, endLine: at.line, inputs: [] }, unrecorded: [] };
    const times = {
      ours: Math.floor(time / this.#scales.ours),
      theirs: Math.floor(time / this.#scales.theirs),
    };
    const isReal = value.startsWith("=") || expected.startsWith("=");
    const bits = Array.from(
      { length: isReal ? 0 : Math.min(value.length, expected.length) },
      (_, bit) => bit,
    ).filter((bit) => !this.#agree(extract(value, bit, 1), extract(expected, bit, 1)));
    if (!isReal && bits.length === 0) return declared;

    // The bits of one vector may have different drivers, of which one is a cause.
    let effect: Parted | undefined;
    for (const offset of new Set([bits[0] ?? 0, bits.at(-1) ?? 0])) {
      const partOf = (word: typeof ours, whole: string): Part => ({
        ...word,
        offset,
        bits: isReal ? "?" : extract(whole, offset, 1),
      });
      const parted =
        "reason" in theirs
          ? yield* this.#contrast.alone(partOf(ours, value), times.ours, `in the other job, ${theirs.reason}`)
          : yield* this.#contrast.of({ ours: partOf(ours, value), theirs: partOf(theirs, expected) }, times);
      if (!parted.ours && !parted.theirs)
        return {
          ...parted,
          ...declared,
          doubt: parted.doubt ?? "no assignment in the sources gives it this value",
        };
      if (!parted.input) return parted;
      effect ??= parted;
    }
    return effect ?? declared;
  }

  #partingOf({ ours, theirs }: Both<Read>): Parting | undefined {
    const [signal, other] = [this.#runs.ours.signalOf(ours), this.#runs.theirs.signalOf(theirs)];
    const [value, expected] = [
      this.#runs.ours.change(ours, ours.time),
      this.#runs.theirs.change(theirs, theirs.time),
    ];
    if (!signal || !other || !value || !expected) return undefined;
    const time = Math.max(value.time * this.#scales.ours, expected.time * this.#scales.theirs);
    return { signal, other, time, value: value.value, expected: expected.value };
  }

  *#line(parted: Parted, isCause: boolean): Work<Omit<Blame, "origin">> {
    const { ours, theirs, doubt, unrecorded } = parted;
    const edited = this.#edited(ours, "ours") ?? this.#edited(theirs, "theirs");
    const own =
      edited ??
      (ours ? this.#shown(ours.at, "ours", ours.endLine) : theirs && this.#shown(theirs.at, "theirs"));
    const others = (places: Place[] = []) => {
      const rest = places.filter(({ path, line }) => path !== own?.at.path || line !== own.at.line);
      return rest.length > 0
        ? [...new Map(rest.map((at) => [`${at.path}:${at.line}`, at])).values()].slice(0, MAX_CANDIDATES)
        : undefined;
    };
    if (doubt)
      return {
        ...own,
        note: `Not certain: ${doubt}.`,
        isUnsure: true,
        candidates: others(parted.candidates),
      };
    if (!isCause || !ours) return { ...own };

    // Signals are paired by name, so a renamed input that differs already would make this line a cause.
    const [renamed, former] = [this.#loneInput(ours, "ours"), this.#loneInput(theirs, "theirs")];
    if (renamed && former) {
      const note = `Not certain: it reads ${renamed} where the other job reads ${former}, which may be one signal, renamed.`;
      return { ...own, note, isUnsure: true };
    }
    const macro = this.#edits.macroIn(ours);
    if (macro) return { ...this.#shown(macro, "ours"), note: `Used at ${ours.at.path}:${ours.at.line}.` };
    const [hidden] = unrecorded;
    if (hidden) {
      const links = this.#runs.ours.design ? yield* this.#runs.ours.design.driversOf(hidden.variable) : [];
      const places = links.flatMap((link) => {
        const guards = [link.at];
        for (let { guard } = link; guard; guard = guard.outer) guards.push(guard.at);
        return guards;
      });
      const changed = places.filter((at) => !this.#edits.across("ours", at).isSame);
      const note = `Not certain: it reads ${nameOf({ ...hidden, word: "" })}, which is not recorded.`;
      const [first, ...rest] = changed;
      if (first && !edited)
        return {
          ...this.#shown(first, "ours"),
          note,
          isUnsure: true,
          candidates: [...(others(rest) ?? []), ours.at],
        };
      return {
        ...own,
        note,
        isUnsure: true,
        candidates: others(changed.length > 0 ? changed : links.map(({ at }) => at)),
      };
    }
    if (edited) return edited;
    // The same line on the same values gives another result if a width or a sign changed.
    const layoutOf = (side: Side, variable: Named) => JSON.stringify(this.#runs[side].shapeOf(variable));
    const theirVariables = new Map(variablesOf(theirs).map((variable) => [pathOf(variable), variable]));
    const declaration = variablesOf(ours).find((variable) => {
      const other = theirVariables.get(pathOf(variable));
      return other && layoutOf("ours", variable) !== layoutOf("theirs", other);
    })?.declaration.at;
    return declaration ? this.#shown(declaration, "ours") : { ...own };
  }

  /** A signal that a line reads, and that the other job's design lacks. */
  #loneInput(site: Site | undefined, side: Side): string | undefined {
    const [own, other] = [this.#runs[side], this.#runs[side === "ours" ? "theirs" : "ours"]];
    return site?.inputs.find((read) => own.signalOf(read) && "reason" in other.place(nameOf(read)))?.variable
      .declaration.name;
  }

  #edited(site: Site | undefined, side: Side) {
    const at = site && this.#edits.firstIn(side, site);
    return at && this.#shown(at, side);
  }

  /** A line of either job, as it stands in ours. */
  #shown(
    place: Place,
    side: Side,
    endLine = place.line,
  ): { at: Place; text?: string; was?: string; note?: string } {
    const { line, isSame, isLone } = this.#edits.across(side, place);
    let [at, other] = side === "ours" ? [place, { ...place, line }] : [{ ...place, line }, place];
    const { ours, theirs } = this.#runs;
    if (isLone && side === "theirs")
      return {
        at,
        was: theirs.sources?.quote(other),
        note: `This job lacks that line, which is ${other.line} in the other.`,
      };
    if (!isSame && !isLone) {
      // A `define that goes on over several lines is matched as one, by its first.
      const isSkipped = (text = "") => text.endsWith("\\") && text === theirs.sources?.quote(other);
      while (isSkipped(ours.sources?.quote(at)))
        [at, other] = [
          { ...at, line: at.line + 1 },
          { ...other, line: other.line + 1 },
        ];
    }
    const text = ours.sources?.quote(at, side === "ours" ? Math.max(endLine, at.line) : at.line);
    return { at, text, was: isSame ? undefined : isLone ? "" : theirs.sources?.quote(other) };
  }
}

export const keyOf = ({ signal, other }: Parting): string => pairKey(signal, other);

const variablesOf = (site: Site | Write | undefined): Named[] =>
  site ? [...("variable" in site ? [site] : []), ...site.inputs].map(({ variable }) => variable) : [];

const isInFunction = ({ parent, name }: Scope): boolean =>
  parent !== undefined && (parent.block.routines.get(name)?.kind === "function" || isInFunction(parent));
