// Holds the two runs' replays of one signal against each other, to find the line at which they part.
import type { Work } from "../../base/pacer.ts";
import { isSignal } from "../../rtl/design/scope.ts";
import type { Place } from "../../rtl/logic/syntax.ts";
import type { Edits, Side } from "./edits.ts";
import {
  type Decision,
  nameOf,
  overlaps,
  type Part,
  type Read,
  type Site,
  survivors,
  type Write,
} from "./evidence.ts";
import { explain, type Explanation } from "./explain.ts";
import { generateDecisions } from "./generates.ts";
import type { Agreement } from "./partings.ts";
import { extract } from "./parts.ts";
import type { Run } from "./run.ts";

const MAX_DEPTH = 200;

export type Both<T> = Record<Side, T>;

export interface Parted extends Partial<Both<Site | Write>> {
  /** An input that differs already, so that this is only an effect. */
  input?: Both<Read>;
  isCopy?: boolean;
  /** Inputs whose values the waveform does not have. */
  unrecorded: Read[];
  doubt?: string;
  candidates?: Place[];
}

export class Contrast {
  readonly #runs: Both<Run>;
  readonly #edits: Edits;
  readonly #agree: Agreement;
  #decisions: Both<Decision[]> = { ours: [], theirs: [] };
  #writes: Both<Write[]> = { ours: [], theirs: [] };

  constructor(runs: Both<Run>, edits: Edits, agree: Agreement) {
    this.#runs = runs;
    this.#edits = edits;
    this.#agree = agree;
  }

  *of(parts: Both<Part>, times: Both<number>): Work<Parted> {
    const { ours, theirs } = yield* this.#explain(parts, times);
    const each = <T>(pick: (explanation: Explanation) => T) => ({ ours: pick(ours), theirs: pick(theirs) });
    this.#decisions = each(({ replays }) => replays.flatMap(({ decisions }) => decisions));
    this.#writes = each(({ replays }) => replays.flatMap(({ writes }) => writes));

    const clocked = each(({ replays }) => replays.find(({ kind }) => kind === "clocked"));
    if (
      clocked.ours &&
      clocked.theirs &&
      (clocked.ours.edge === times.ours) !== (clocked.theirs.edge === times.theirs)
    ) {
      const [a, b] = [clocked.ours, clocked.theirs].map(({ at, triggers }) => ({
        at,
        endLine: at.line,
        inputs: triggers,
      }));
      return this.#sites(a, b, 0);
    }
    const unsure = [ours, theirs].find(({ verdict }) => verdict === "unsure");
    if (!unsure)
      return this.#winners(
        each(({ writes }) => writes),
        parts,
        0,
      );

    // Of several candidates, one that reads a difference or that was edited says the most.
    const results = ours.writes.slice(0, 20).map((write) => {
      const other = theirs.writes.find((each) => this.#isSamePlace(write, each));
      return this.#winners({ ours: [write], theirs: other ? [other] : theirs.writes.slice(0, 1) }, parts, 0);
    });
    const isEdited = ({ ours: site }: Parted) => site && this.#edits.firstIn("ours", site);
    const best = results.find(({ input }) => input) ?? results.find(isEdited) ?? results[0];
    const parted = best ?? this.#winners({ ours: [], theirs: theirs.writes }, parts, 0);
    return { ...parted, doubt: unsure.doubt, candidates: ours.writes.map(({ at }) => at) };
  }

  /** A race goes the same way in both runs, though only one of them may show how. */
  *#explain(parts: Both<Part>, times: Both<number>): Work<Both<Explanation>> {
    const from = (side: Side, least: number) => explain(this.#runs[side], parts[side], times[side], least);
    const both = { ours: yield* from("ours", 0), theirs: yield* from("theirs", 0) };
    if (both.ours.attempt === both.theirs.attempt) return both;
    const side = both.ours.attempt < both.theirs.attempt ? "ours" : "theirs";
    const again = yield* from(side, Math.max(both.ours.attempt, both.theirs.attempt));
    return again.verdict === "unsure" ? both : { ...both, [side]: again };
  }

  /** Where the other job's sources cannot be replayed, there is only our own driver to show. */
  *alone(part: Part, time: number, why: string): Work<Parted> {
    const { writes, doubt } = yield* explain(this.#runs.ours, part, time);
    return { ours: writes[0], unrecorded: [], doubt: doubt ?? why, candidates: writes.map(({ at }) => at) };
  }

  #keyOf(side: Side, { at }: Site): string {
    const across = this.#edits.across(side, at);
    return across.isLone
      ? `${side} ${at.path}:${at.line}`
      : `${at.path}:${side === "ours" ? at.line : across.line}`;
  }

  #isSamePlace(ours: Site, theirs: Site): boolean {
    return this.#keyOf("ours", ours) === this.#keyOf("theirs", theirs);
  }

  /** Each decision by its line, and by how often that line was reached before. */
  #numbered(side: Side): Map<string, Decision> {
    const byLine = Map.groupBy(this.#decisions[side], (decision) => this.#keyOf(side, decision));
    const keys = new Map(
      [...byLine].flatMap(([key, same]) =>
        same.map((decision, count) => [decision, `${key} ${count}`] as const),
      ),
    );
    return new Map(this.#decisions[side].map((decision) => [keys.get(decision) ?? "", decision]));
  }

  #winners(winners: Both<Write[]>, parts: Both<Part>, depth: number): Parted {
    const guards = new Set([...winners.ours, ...winners.theirs].flatMap((write) => write.guards));
    if (guards.size > 0) {
      const [ours, theirs] = [this.#numbered("ours"), this.#numbered("theirs")];
      for (const [key, decision] of ours) {
        const other = theirs.get(key);
        const isOnTheWay = guards.has(decision) || (other && guards.has(other));
        const differs =
          other && decision.outcome !== other.outcome && !(decision.outcome + other.outcome).includes("?");
        if (isOnTheWay && (differs || key.startsWith("ours "))) return this.#sites(decision, other, depth);
      }
      const gone = [...theirs].find(([key, decision]) => guards.has(decision) && key.startsWith("theirs "));
      if (gone) return this.#sites(undefined, gone[1], depth);
    }
    const [[ours], [theirs]] = [winners.ours, winners.theirs];
    if (ours && theirs && this.#isSamePlace(ours, theirs)) {
      const parted = this.#sites(ours, theirs, depth);
      return { ...parted, isCopy: ours.isCopy && theirs.isCopy && parted.ours === ours };
    }
    const generated = depth === 0 ? this.#generated(parts) : undefined;
    if (generated) return generated;
    // On the same way through the code, the line to blame is the one that only one run has for these bits.
    const alike = (write: Write) => this.#writes.ours.filter((each) => this.#isSamePlace(each, write));
    if (theirs && !alike(theirs).some((each) => overlaps(each, parts.ours))) {
      const moved = alike(theirs)[0];
      if (moved || !ours || !this.#edits.across("ours", ours.at).isLone)
        return this.#sites(moved, theirs, depth);
    }
    return this.#sites(
      ours,
      ours && this.#writes.theirs.find((each) => this.#isSamePlace(ours, each)),
      depth,
    );
  }

  /** Drivers that only one run has may stand in a generate block that only it chose. */
  #generated(parts: Both<Part>): Parted | undefined {
    const decisionsOf = (side: Side) =>
      generateDecisions(this.#runs[side], parts[side].variable.scope.instance);
    const theirs = Map.groupBy(decisionsOf("theirs"), (decision) => this.#keyOf("theirs", decision));
    for (const decision of decisionsOf("ours")) {
      const other = theirs.get(this.#keyOf("ours", decision))?.shift();
      if (other && other.outcome !== decision.outcome) return this.#sites(decision, other, 1);
    }
    return undefined;
  }

  /** If one expression gives two values, some input that decided both differs. Without one, the lines differ. */
  #sites(ours: Site | undefined, theirs: Site | undefined, depth: number): Parted {
    const theirInputs = Map.groupBy(theirs?.inputs ?? [], nameOf);
    const differing = (ours?.inputs ?? []).flatMap((read) => {
      const other = theirInputs.get(nameOf(read))?.find((each) => this.#differ(read, each));
      return other ? { ours: read, theirs: other } : [];
    });
    const input = differing.find((each) => !each.ours.via && !each.theirs.via);
    const [local] = differing;
    if (!input && local && depth < MAX_DEPTH) {
      const parts = this.#firstBit(local);
      const via = (side: Side) => survivors((local[side].via ?? []).toReversed(), parts[side]);
      const inner = this.#winners({ ours: via("ours"), theirs: via("theirs") }, parts, depth + 1);
      if (inner.ours ?? inner.theirs) return { ...inner, isCopy: false };
    }
    const isUnrecorded = (read: Read) =>
      isSignal(read.variable) && !read.via && !this.#runs.ours.signalOf(read) && !read.outOfRange;
    return { ours, theirs, input, unrecorded: (ours?.inputs ?? []).filter(isUnrecorded) };
  }

  /** Code that is replayed without values has read nothing, so its inputs are looked up here. */
  #known(side: Side, read: Read): string {
    return read.bits.includes("?") && !read.via
      ? (this.#runs[side].bitsAt(read, read.time) ?? read.bits)
      : read.bits;
  }

  /** The lowest bit that two reads share and in which they differ, or -1. */
  #differingBit(ours: Read, theirs: Read): number {
    if (!overlaps(ours, theirs)) return -1;
    const [a, b] = [this.#known("ours", ours), this.#known("theirs", theirs)];
    const end = Math.min(ours.offset + a.length, theirs.offset + b.length);
    for (let bit = Math.max(ours.offset, theirs.offset); bit < end; bit++) {
      const [left, right] = [extract(a, bit - ours.offset, 1), extract(b, bit - theirs.offset, 1)];
      if (left !== "?" && right !== "?" && !this.#agree(left, right)) return bit;
    }
    return -1;
  }

  #differ(ours: Read, theirs: Read): boolean {
    if (this.#differingBit(ours, theirs) >= 0) return true;
    // A real is not replayed, but it is recorded.
    const [a, b] = [this.#runs.ours.change(ours, ours.time), this.#runs.theirs.change(theirs, theirs.time)];
    return (
      !ours.via && !theirs.via && !!a?.value.startsWith("=") && !!b && !this.#agree(a?.value ?? "", b.value)
    );
  }

  #firstBit({ ours, theirs }: Both<Read>): Both<Part> {
    const offset = this.#differingBit(ours, theirs);
    const bitOf = (read: Read) => ({ ...read, offset, bits: extract(read.bits, offset - read.offset, 1) });
    return { ours: bitOf(ours), theirs: bitOf(theirs) };
  }
}
