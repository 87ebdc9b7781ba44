// The signals that an expression depends on, once the parameters have decided what they can.
import { clip } from "../../base/text.ts";
import type { Expression, ExpressionOf, Place, Statement } from "../logic/syntax.ts";
import { operandsOf, statementsIn, writtenBy } from "../logic/walk.ts";
import { isPlain } from "../values/bits.ts";
import { constantTerm, resolve, truthIn } from "./constants.ts";
import { expressionsIn } from "./links.ts";
import { isSignal, type Scope, type Signal } from "./scope.ts";

/** Operators of which a constant operand can decide the result alone. */
const ABSORBING = new Set(["&&", "||", "&", "|"]);
/** System functions that ask about a type, and not a value. */
const QUERIES = /^\$(?:bits|size|left|right|high|low|dimensions|typename)$/;

/** How many operators inside each other are tried for that. Each try evaluates all that is under it. */
const MAX_TRIES = 8;

export class Reads {
  readonly signals = new Set<Signal>();
  /** The places where it may depend on more. */
  readonly gaps: { at: Place; reason: string }[] = [];
  /** The bodies of the functions that it calls, which are read one after the other, and each once. */
  readonly #bodies = new Map<Scope, Statement[]>();

  add(expression: Expression, scope: Scope): this {
    const known = this.#bodies.size;
    this.#expression(expression, scope);
    for (const [inside, body] of this.#bodies.entries().drop(known))
      for (const each of body) this.#statement(each, inside);
    return this;
  }

  /** Adds what chooses the part of a target that is written. */
  addIndexes(target: Expression, scope: Scope): this {
    for (let part of writtenBy(target)) {
      for (; "of" in part; part = part.of)
        for (const index of operandsOf(part).slice(1)) this.add(index, scope);
    }
    return this;
  }

  #expression(expression: Expression, scope: Scope, tries = MAX_TRIES, isInChain = false): void {
    if (expression.kind === "unread") {
      this.gaps.push(expression);
      for (const signal of signalsNamed(expression.names, scope)) this.signals.add(signal);
    } else if (expression.kind === "name" || "of" in expression) this.#reference(expression, scope);
    else if (expression.kind === "call") this.#call(expression, scope);
    else if (expression.kind === "conditional") {
      const holds = tries > 0 ? truthIn(expression.condition, scope) : undefined;
      const taken =
        holds === undefined ? operandsOf(expression) : [holds ? expression.whenTrue : expression.whenFalse];
      for (const each of taken) this.#expression(each, scope, tries - Number(each === expression.condition));
    } else {
      const absorbs = expression.kind === "binary" && ABSORBING.has(expression.operator);
      const isTried = absorbs && !isInChain && tries > 0;
      if (isTried && isDecided(expression, scope)) return;
      for (const each of operandsOf(expression))
        this.#expression(
          each,
          scope,
          tries - Number(isTried),
          absorbs && each.kind === "binary" && each.operator === expression.operator,
        );
    }
  }

  #reference(expression: Expression, scope: Scope): void {
    const meaning = resolve(expression, scope);
    let head = expression;
    for (; "of" in head; head = head.of)
      for (const index of operandsOf(head).slice(1)) this.#expression(index, scope);
    if (head.kind !== "name") this.#expression(head, scope);
    else if (meaning?.kind === "named" && isSignal(meaning.named) && !this.#isInFunction(meaning.named.scope))
      this.signals.add(meaning.named);
    else if (!meaning && head.name[0] !== "$") {
      const name = clip(head.package ? `${head.package}::${head.name}` : head.name);
      const reason =
        expression.kind === "name" ? `${name} is not declared` : `what ${name} leads to is not known`;
      this.gaps.push({ at: expression.at, reason });
    }
  }

  #isInFunction(scope: Scope | undefined): boolean {
    return (
      this.#bodies.size > 0 &&
      scope !== undefined &&
      (this.#bodies.has(scope) || this.#isInFunction(scope.parent))
    );
  }

  #call(call: ExpressionOf<"call">, scope: Scope): void {
    const { callee, at } = call;
    const name = "name" in callee ? callee.name : "";
    if (QUERIES.test(name)) return;
    for (const each of operandsOf(call)) this.#expression(each, scope);
    if (name[0] === "$") return;
    const meaning = resolve(callee, scope, "call");
    if (meaning?.kind === "routine")
      this.#bodies.set(meaning.scope.inside(meaning.routine), meaning.routine.body);
    else if (meaning?.kind === "named") this.#reference(callee, scope);
    else this.gaps.push({ at, reason: `the function ${clip(name)} is not in the sources` });
  }

  #statement(statement: Statement, outer: Scope): void {
    const scope = outer.inside(statement);
    for (const each of expressionsIn(statement)) this.#expression(each, scope);
    for (const each of statementsIn(statement)) this.#statement(each, scope);
  }
}

/** Whether constants fix the result, also in wider surroundings, where an OR with ones has more bits. */
function isDecided(expression: Expression, scope: Scope): boolean {
  const term = constantTerm(expression, scope);
  return term.width !== undefined && isPlain(term.at(term.width + 64, term.signed).bits);
}

/** The signals among names that could not be read in their context. */
export const signalsNamed = (names: string[], scope: Scope): Signal[] =>
  names.flatMap((name) => {
    const meaning = resolve({ kind: "name", at: { path: "", line: 0 }, name }, scope);
    return meaning?.kind === "named" && isSignal(meaning.named) ? meaning.named : [];
  });

/** The signals that an assignment to `target` writes, in whole or in part. */
export const signalsWritten = (target: Expression, scope: Scope): Signal[] =>
  writtenBy(target).flatMap((part) => {
    if (part.kind === "unread") return signalsNamed(part.names, scope);
    const meaning = resolve(part, scope);
    return meaning?.kind === "named" && isSignal(meaning.named) ? meaning.named : [];
  });
