// Finds a lowered signal in the sources, since the netlist keeps only its hierarchical name.
import type { TokenSpan } from "../../../../shared/rtl/code.ts";
import { readOutline, type Unit } from "../../../../shared/rtl/outline.ts";
import { NOWHERE } from "../common/engine.ts";
import type { Inputs, LocatedItem, SourcePosition } from "./inputs.ts";
import { isProcess, isSubroutine, type SourceFile } from "./items.ts";
import type { Driver } from "./netlist/checks.ts";
import { SELF_DRIVEN } from "./rewrites.ts";

interface Module {
  unit: Unit;
  path: string;
}

/** Where a signal's name stands. */
interface Mention extends LocatedItem {
  /** `=` or `<=`, if it is assigned there. */
  operator?: string;
}

const namesOf = (signal: string) => signal.replaceAll(/\s*\[[^\]]*\]/g, "").split(".");
export const leafOf = (signal: string): string => namesOf(signal).at(-1) ?? "";
const placeAt = ({ path, file, token }: LocatedItem): SourcePosition => ({ path, ...file.placeOf(token) });
const isProcedural = ({ item }: LocatedItem) => isProcess(item.word) || isSubroutine(item.word);

export class Signals {
  readonly #inputs: Inputs;
  #modules: Map<string, Module> | undefined;

  constructor(inputs: Inputs) {
    this.#inputs = inputs;
  }

  /** For a name such as `u_core.gen[0].u_alu.sum`. One that a macro declares gets its module's line. */
  declarationOf(signal: string): SourcePosition {
    const [first] = this.#mentions(signal);
    const [module] = this.#modulesOf(signal);
    if (first) return placeAt(first);
    return module ? { path: module.path, line: module.unit.line, column: null } : NOWHERE;
  }

  /** The statement of each driver. One that no statement explains, such as a port, has none. */
  statementsOf(drivers: Driver[]): (SourcePosition | undefined)[] {
    const taken = new Set<string>();
    const key = ({ path, token }: LocatedItem) => `${token} ${path}`;
    const places = new Map<Driver, SourcePosition | undefined>();
    // The drivers about which most is known get the first choice of statement.
    const vagueness = ({ source, copies }: Driver) => (source ? 0 : copies ? 1 : 2);
    for (const driver of drivers.toSorted((a, b) => vagueness(a) - vagueness(b))) {
      const near = this.#inputs.placeOf(driver.source ?? "");
      const candidates = driver.isInput ? [] : this.#candidates(driver, near);
      const chosen = candidates.find((each) => !taken.has(key(each))) ?? candidates[0];
      if (chosen) taken.add(key(chosen));
      places.set(driver, chosen ? placeAt(chosen) : near);
    }
    return drivers.map((driver) => places.get(driver));
  }

  /** A subroutine's own variable, or like a loop's counter: each block that writes it does so with `=`, and reads it again. */
  isTemporary(signal: string): boolean {
    const scope = namesOf(signal).at(-2) ?? "";
    const isArgument = ({ file, item }: Mention) =>
      isSubroutine(item.word) && file.words(file.code.statement(item.from)).includes(scope);
    if (this.#mentions(signal).some(isArgument)) return true;
    const byItem = Map.groupBy(this.#mentions(signal), ({ item }) => item);
    const writers = [...byItem.values()].filter(
      (mentions) =>
        mentions.some(({ operator }) => operator) &&
        !/^(?:int|integer|initial)$/.test(mentions[0]?.item.word ?? ""),
    );
    return (
      writers.length > 0 &&
      writers.every(
        (mentions) =>
          mentions.every((each) => isProcedural(each) && each.operator !== "<=") &&
          mentions.some(({ operator }) => !operator),
      )
    );
  }

  /** Whether an assignment to it gives a strength, which settles a conflict. */
  hasStrength(signal: string): boolean {
    return this.#mentions(signal).some(
      ({ file, item, operator }) => operator && /^(?:weak|pull|highz)[01]$/.test(file.code.at(item.from + 2)),
    );
  }

  isSelfDriven(signal: string): boolean {
    return this.#mentions(signal).some(({ file, item, token }) =>
      file.words({ from: item.from, to: token }).some((word) => SELF_DRIVEN.test(word)),
    );
  }

  /** The statements that may be this driver, the likeliest first. */
  #candidates({ signal, copies }: Driver, near: SourcePosition | undefined): Mention[] {
    const at = near && this.#inputs.itemAt(near);
    if (at && !isSubroutine(at.item.word)) {
      const writes = mentionsIn(at.path, at.file, at.item, leafOf(signal)).filter(({ operator }) => operator);
      const distance = ({ token, file }: Mention) =>
        token > at.token ? token - at.token : Math.max(at.token - file.code.statement(token).to, 0) * 1000;
      return writes.toSorted((a, b) => distance(a) - distance(b));
    }
    const mentions = this.#mentions(signal);
    const writes = mentions.filter(({ operator, item }) => operator && item.word !== "initial");
    const inMacros = mentions.filter(({ item }) => item.word.startsWith("`"));
    const valueOf = ({ file, token, item }: Mention) =>
      file.words({ from: token + 1, to: Math.min(file.code.statement(token + 1).to, item.to) });
    if (copies === undefined) {
      const hint = at?.file.words(at.item).slice(0, 12) ?? [];
      const fits = (each: Mention) =>
        at
          ? valueOf(each).some((word) => /^[a-z_]/i.test(word) && hint.includes(word))
          : !valueOf(each).some((word) => /^[a-z_]\w*[a-z]/.test(word));
      return [...writes.filter(fits), ...writes, ...inMacros];
    }
    const [from, to] = [namesOf(copies), namesOf(signal)];
    // The output of an instance in this module.
    const connections = mentions.filter(({ file, item, operator }) => {
      const inner = from.slice(0, -1).filter((name, depth) => name !== to[depth] || depth === to.length - 1);
      const words = file.words(item);
      return (
        !operator &&
        words.some((word, index) => inner.includes(word) && /^[([]$/.test(words[index + 1] ?? ""))
      );
    });
    // A member of an interface is assigned in another module than its own.
    const isMember = ({ file, token, operator }: Mention) => operator && file.code.at(token - 1) === ".";
    const copying = [
      ...writes,
      ...this.#mentions(copies, leafOf(signal)).filter(isMember),
      ...inMacros,
    ].filter((each) => valueOf(each).includes(leafOf(copies)));
    return from.slice(0, -1).join() === to.slice(0, -1).join() && copying.length > 0
      ? copying
      : [...connections, ...copying];
  }

  /** Each mention of a name in the module that holds this signal. */
  #mentions(signal: string, name = leafOf(signal)): Mention[] {
    return this.#modulesOf(signal).flatMap(({ unit, path }) => {
      const file = this.#inputs.source(path);
      const span = { from: file.tokenAt(unit.line, 1), to: file.tokenAt(unit.endLine + 1, 0) + 1 };
      return mentionsIn(path, file, span, name);
    });
  }

  #modulesOf(signal: string): Module[] {
    const modules = (this.#modules ??= modulesOf(this.#inputs));
    let scope = [modules.get(this.#inputs.job.plan.top)].filter((module) => module !== undefined);
    for (const name of namesOf(signal).slice(0, -1)) {
      // Branches of a generate block can give one instance name to several modules.
      const inner = scope
        .flatMap(({ unit }) => unit.instances.filter(({ instance }) => instance === name))
        .flatMap(({ module }) => modules.get(module) ?? []);
      if (inner.length > 0) scope = [...new Set(inner)];
    }
    return scope;
  }
}

function modulesOf(inputs: Inputs): Map<string, Module> {
  const { files, plan } = inputs.job;
  const libraries = new Set(plan.libraries);
  // The last to declare a name wins.
  const paths = [...plan.libraries.toReversed(), ...[...files.keys()].filter((path) => !libraries.has(path))];
  return new Map(
    paths.flatMap((path) =>
      readOutline(inputs.text(path)).units.map((unit) => [unit.name, { unit, path }] as const),
    ),
  );
}

function mentionsIn(path: string, file: SourceFile, { from, to }: TokenSpan, name: string): Mention[] {
  const { code } = file;
  const mentions: Mention[] = [];
  for (let token = from; token < to; token++) {
    if (code.at(token) !== name && code.at(token) !== `\\${name}`) continue;
    const isPortName = code.at(token - 1) === "." && code.at(token + 1) === "(";
    const item = isPortName ? undefined : file.itemAt(token);
    if (item) mentions.push({ path, file, item, token, operator: operatorAfter(file, token) });
  }
  return mentions;
}

function operatorAfter({ code }: SourceFile, token: number): string | undefined {
  let at = token + 1;
  while (code.at(at) === "[" || code.at(at) === ".") at = code.at(at) === "." ? at + 2 : code.next(at);
  // The rest of a concatenation, as in `{a, b} = c`.
  if (code.at(at) === "," || code.at(at) === "}") {
    while (at < code.length && !/^[};)=]$/.test(code.at(at))) at = code.next(at);
    if (code.at(at++) !== "}") return undefined;
  }
  if (code.at(at) === "=" && code.at(at + 1) !== "=") return "=";
  if (code.at(at) !== "<" || code.at(at + 1) !== "=") return undefined;
  // In a condition, `<=` is a comparison.
  const end = expressionEnd(code, at);
  const isForCondition = code.at(token - 1) === ";" && code.at(expressionEnd(code, end + 1)) === ")";
  return code.at(end) === ";" && !isForCondition ? "<=" : undefined;
}

/** The next `;` or `)` that is not inside brackets. */
function expressionEnd(code: SourceFile["code"], from: number): number {
  let at = from;
  while (at < code.length && code.at(at) !== ";" && code.at(at) !== ")") at = code.next(at);
  return at;
}
