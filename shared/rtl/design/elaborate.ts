// Unfolds a module's generate blocks and instances into scopes.
import type { Work } from "../../base/pacer.ts";
import { clip, formatCount } from "../../base/text.ts";
import { IMPLICIT } from "../logic/declarations.ts";
import {
  type Assignment,
  emptyBlock,
  type Expression,
  type Generate,
  type GenerateBlock,
  type Instantiation,
  type Place,
  type Statement,
} from "../logic/syntax.ts";
import { statementsIn, writtenBy } from "../logic/walk.ts";
import { fromInteger } from "../values/bits.ts";
import { integerIn, resolve, truthIn } from "./constants.ts";
import { blocksOf, choose, indexesOf, MAX_SCOPES } from "./generates.ts";
import type { Library } from "./library.ts";
import { mentionedIn } from "./mentions.ts";
import { Scope } from "./scope.ts";

const MAX_DEPTH = 100;
/** The most statements and connections in all instances together, which bounds the memory of their links. */
const MAX_PARTS = 150_000;
const TOO_LARGE = `the design has more than ${formatCount(MAX_SCOPES)} instances and generate blocks, or ${formatCount(MAX_PARTS)} statements and connections`;

export class Elaborator {
  /** Every instance and generate block, level by level. */
  readonly scopes: Scope[] = [];
  readonly #library: Library;
  readonly #depths = new Map<Scope, number>();
  #parts = 0;

  constructor(library: Library) {
    this.#library = library;
  }

  get isFull(): boolean {
    return this.scopes.length >= MAX_SCOPES || this.#parts > MAX_PARTS;
  }

  *run(tops: Scope[]): Work<void> {
    for (const top of tops) this.scopes.push(top);
    let waiting: { scope: Scope; defparam: Assignment }[] = [];
    for (const scope of this.scopes) {
      const { block } = scope;
      if (this.#parts > MAX_PARTS) {
        scope.missing ??= TOO_LARGE;
        continue;
      }
      for (const each of block.instances) yield* this.#instantiate(each, scope);
      for (const { body } of block.processes) this.#parts += nameBlocks(body, scope);
      for (const routine of block.routines.values()) scope.children.set(routine.name, scope.inside(routine));
      for (const [index, each] of block.generates.entries())
        yield* this.#generate(each, scope, `genblk${index + 1}`);
      this.#parts +=
        block.routines.size + block.generates.length + block.unread.length + block.declarations.size / 4;
      declareImplicitNets(scope);
      // One that reaches further down waits until its instance exists.
      waiting = waiting
        .concat(block.defparams.map((defparam) => ({ scope, defparam })))
        .filter((each) => !applies(each.defparam, each.scope));
      this.#parts += waiting.length / 16 + block.defparams.length;
      yield;
    }
    for (const { scope, defparam } of waiting) {
      scope.stops.push({
        kind: "unread",
        at: defparam.at,
        reason: "the instance of this defparam is not found",
        names: [],
      });
    }
  }

  #add(scope: Scope, parent: Scope): Scope {
    parent.children.set(scope.name, scope);
    this.#depths.set(scope, (this.#depths.get(parent) ?? 0) + 1);
    this.scopes.push(scope);
    return scope;
  }

  *#instantiate(instantiation: Instantiation, parent: Scope): Work<void> {
    const { name, dimensions, at } = instantiation;
    const indexes = dimensions.length === 0 ? [undefined] : indexesOf(instantiation, parent);
    const isTooDeep = (this.#depths.get(parent) ?? 0) >= MAX_DEPTH;
    if (!indexes || isTooDeep || this.scopes.length + indexes.length > MAX_SCOPES) {
      const reason = !indexes
        ? `the size of the array ${clip(name)} is not known`
        : isTooDeep
          ? `instances nest more than ${MAX_DEPTH} deep`
          : TOO_LARGE;
      parent.stops.push({
        kind: "unread",
        at,
        reason,
        names: mentionedIn({ ...emptyBlock(), instances: [instantiation] }),
      });
      return;
    }
    const module = this.#library.module(instantiation.module);
    this.#parts += indexes.length * (module?.ports.length ?? instantiation.connections.length);
    const usable = module?.kind === "primitive" ? undefined : module;
    const names =
      usable && instantiation.parameters.some((each) => !each.name)
        ? [...usable.declarations.values()].filter(({ kind }) => kind === "parameter" || kind === "type")
        : [];
    if (dimensions.length > 0) (parent.arrays ??= new Set()).add(name);
    for (const [position, index] of indexes.entries()) {
      const own = index === undefined ? name : `${name}[${index}]`;
      const scope = this.#add(
        new Scope(parent.world, own, usable ?? NOTHING, parent, instantiation.module),
        parent,
      );
      [scope.module, scope.instantiation] = [usable, instantiation];
      if (index !== undefined) scope.element = { position, count: indexes.length };
      if (!usable) scope.missing = this.#whyMissing(instantiation.module);
      for (const [place, { name = names[place]?.name, value }] of instantiation.parameters.entries())
        if (name && value) scope.overrides.set(name, { scope: parent, value });
      if (this.scopes.length % 64 === 0) yield;
    }
  }

  #whyMissing(name: string): string {
    if (this.#library.module(name)) return `${clip(name)} is a primitive, whose table is not read`;
    if (this.#library.isCut) return `the design is too large to read the module ${clip(name)} too`;
    return `the module ${clip(name)} is not in the design's Verilog files`;
  }

  *#generate(generate: Generate, scope: Scope, fallback: string): Work<void> {
    const blocks = blocksOf(generate);
    const stop = (reason: string) =>
      void scope.stops.push({ kind: "unread", at: generate.at, reason, names: blocks.flatMap(mentionedIn) });
    const open = (block: GenerateBlock, suffix = "") =>
      this.#add(new Scope(scope.world, (block.label ?? fallback) + suffix, block, scope), scope);
    if (this.isFull) return stop(TOO_LARGE);
    if (generate.kind !== "for") {
      const chosen = choose(generate, scope);
      if (chosen === "unknown") return stop("the condition of this generate block cannot be worked out");
      for (const block of blocks) if (block !== chosen) scope.off.push(block);
      const inner = chosen?.isBare ? chosen.generates[0] : undefined;
      if (inner) yield* this.#generate(inner, scope, fallback);
      else if (chosen) open(chosen);
      return;
    }
    const { genvar, block, at } = generate;
    (scope.arrays ??= new Set()).add(block.label ?? fallback);
    for (let [value, count] = [integerIn(generate.start, scope), 0]; ; count++) {
      const trial = new Scope(scope.world, "", NOTHING, scope);
      if (value !== undefined) declareGenvar(trial, genvar, value, at);
      const goesOn = truthIn(generate.condition, trial);
      if (value === undefined || goesOn === undefined)
        return stop("the bounds of this generate loop cannot be worked out");
      if (!goesOn && count === 0) scope.off.push(block);
      if (!goesOn) return;
      if (this.isFull) return stop(TOO_LARGE);
      declareGenvar(open(block, `[${value}]`), genvar, value, at);
      value = integerIn(generate.next, trial);
      yield;
    }
  }
}

const NOTHING = emptyBlock();

function declareGenvar(scope: Scope, name: string, value: number, at: Place): void {
  const number: Expression = {
    kind: "number",
    at,
    width: 32,
    signed: true,
    bits: fromInteger(BigInt(value), 32),
  };
  scope.declare({ kind: "localparam", at, name, type: IMPLICIT, unpacked: [], value: number });
}

/** Adds the scopes of a process's blocks to the hierarchy. Returns how many statements it has. */
function nameBlocks(statement: Statement, outer: Scope): number {
  const scope = outer.inside(statement);
  if (scope !== outer) outer.children.set(scope.name || `#${outer.children.size}`, scope);
  return statementsIn(statement).reduce((count, each) => count + nameBlocks(each, scope), 1);
}

function applies({ target, value }: Assignment, scope: Scope): boolean {
  if (target.kind !== "member") return false;
  const owner = resolve(target.of, scope);
  if (owner?.kind === "scope") owner.scope.overrides.set(target.name, { scope, value });
  return owner?.kind === "scope";
}

/** A name that nothing declares is a wire, if it is assigned continuously or connected to a port. */
function declareImplicitNets(scope: Scope): void {
  const { processes, instances } = scope.block;
  const targets = processes.flatMap(({ kind, body }) =>
    (kind === "assign" || kind === "gate") && body.kind === "assignment" ? body.target : [],
  );
  const connected = instances.flatMap(({ connections }) => connections.flatMap(({ value }) => value ?? []));
  for (const name of targets.concat(connected).flatMap(writtenBy)) {
    if (name.kind !== "name" || name.package || scope.instance.own(name.name) || resolve(name, scope))
      continue;
    scope.declare({ kind: "net", at: name.at, name: name.name, type: IMPLICIT, unpacked: [] });
  }
}
