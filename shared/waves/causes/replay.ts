// Runs statements once on recorded values. Where a condition cannot be told, it runs each branch as a possibility.
import { complete, type Work } from "../../base/pacer.ts";
import { resolve } from "../../rtl/design/constants.ts";
import type { Scope } from "../../rtl/design/scope.ts";
import type { Expression, ExpressionOf, Place, Statement, StatementOf } from "../../rtl/logic/syntax.ts";
import { any, identical } from "../../rtl/values/bits.ts";
import { converted } from "../../rtl/values/evaluate.ts";
import { decidedBy, fixed, own, type Result, type Term, widest } from "../../rtl/values/term.ts";
import { type Decision, lastLineOf, type Read } from "./evidence.ts";
import { Frame, type Manner, type Values } from "./frame.ts";
import { referenceTo } from "./references.ts";

export const MAX_STATEMENTS = 20_000;
const MAX_CALL_DEPTH = 8;
const WILD = { case: "", casez: "z", casex: "xz" };

interface Path {
  scope: Scope;
  guards: Decision[];
  isCertain: boolean;
  /** The function that a `return` gives its value to. */
  result?: string;
}

type Jump = StatementOf<"jump">["keyword"] | undefined;

export class Replay {
  readonly frame: Frame;
  readonly decisions: Decision[] = [];

  statements = 0;
  readonly #active = new Set<Scope>();
  /** Set once a jump may have been taken, or time has passed. */
  #isAdrift = false;

  constructor(values: Values) {
    this.frame = new Frame(values, (call, scope) => this.#function(call, scope));
  }

  *run(statement: Statement, outer: Path): Work<Jump> {
    if (++this.statements % 20 === 0) yield;
    if (this.statements > MAX_STATEMENTS) return "disable";
    const scope = outer.scope.inside(statement);
    const path = { ...outer, scope };
    switch (statement.kind) {
      case "assignment": {
        const { target, value, isBlocking } = statement;
        const endLine = Math.max(statement.endLine, lastLineOf(value));

        const manner = { endLine, isBlocking, isCopy: value.kind === "name" && path.guards.length === 0 };
        return this.assign(target, this.frame.term(value, scope), statement.at, path, manner);
      }
      case "block":
        return yield* this.#each(statement.body, path);
      case "if":
        return yield* this.#choose(statement, statement.branches, path, ({ condition }) => [
          own(this.frame.term(condition, scope)),
          lastLineOf(condition),
        ]);
      case "case":
        return yield* this.#case(statement, path);
      case "loop":
        return yield* this.#loop(statement, path);
      case "event":
      case "wait":
      case "delay":
        this.#isAdrift ||= statement.kind !== "delay";
        return yield* this.run(statement.body, path);
      case "call":
        return yield* this.#task(statement.call, path);
      case "jump": {
        const { at, value, keyword } = statement;
        if (keyword === "return" && value && path.result)
          this.assign({ kind: "name", at, name: path.result }, this.frame.term(value, scope), at, path);
        if (path.isCertain && keyword !== "disable") return keyword;
        this.#isAdrift = true;
        return undefined;
      }
      case "unread": {
        const { at, names, reason } = statement;
        this.frame.doubt ??= reason;
        for (const name of names)
          this.assign({ kind: "name", at, name }, undefined, at, { ...path, isCertain: false });
        return undefined;
      }
      default:
        return undefined;
    }
  }

  assign(
    target: Expression,
    value: Term<Read> | undefined,
    at: Place,
    path: Path,
    manner?: Partial<Manner>,
  ): undefined {
    const [{ guards, scope }, isCertain] = [path, path.isCertain && !this.#isAdrift];
    this.frame.assign(target, scope, value, {
      at,
      endLine: at.line,
      isBlocking: true,
      guards,
      isCertain,
      ...manner,
    });
  }

  *#each(statements: Statement[], path: Path): Work<Jump> {
    for (const statement of statements) {
      const jump = yield* this.run(statement, path);
      if (jump) return jump;
    }
    return undefined;
  }

  #decide(at: Place, endLine: number, { bits, inputs }: Result<Read>, path: Path): Path {
    const decision = { at, endLine, inputs, outcome: bits };
    this.decisions.push(decision);
    return { ...path, guards: [...path.guards, decision] };
  }

  *#choose<Option extends { at: Place; body: Statement }>(
    { otherwise }: StatementOf<"if" | "case">,
    options: Option[],
    path: Path,
    test: (option: Option) => [Result<Read>, endLine: number],
  ): Work<Jump> {
    for (const option of options) {
      const [{ bits, inputs }, endLine] = test(option);
      const truth = any(bits).replace("x", "0");
      path = this.#decide(option.at, endLine, { bits: truth, inputs }, path);
      if (truth === "1") return yield* this.run(option.body, path);
      if (truth === "0") continue;
      path = { ...path, isCertain: false };
      yield* this.run(option.body, path);
    }
    return otherwise && (yield* this.run(otherwise, path));
  }

  *#case(statement: StatementOf<"case">, path: Path): Work<Jump> {
    const { keyword, items, at } = statement;
    const term = (expression: Expression) => this.frame.term(expression, path.scope);
    const subject = term(statement.subject);
    const labels = new Map(items.map((item) => [item, item.labels.map(term)]));
    const { width, signed } = widest([subject, ...[...labels.values()].flat()]);
    const valueOf = (each: Term<Read>) =>
      width === undefined ? decidedBy("?", [own(each)]) : each.at(width, signed);
    const value = valueOf(subject);
    const inner = this.#decide(at, lastLineOf(statement.subject), own(subject), path);
    return yield* this.#choose(statement, items, inner, (item) => {
      const endLine = lastLineOf(item.labels.at(-1) ?? statement.subject);
      if (keyword === "inside")
        return [own(term({ kind: "inside", at, operand: statement.subject, set: item.labels })), endLine];
      const values = labels.get(item)?.map(valueOf) ?? [];
      const hits = values.map(({ bits }) => identical(value.bits, bits, WILD[keyword]));
      return [decidedBy(hits.join(""), values), endLine];
    });
  }

  *#loop({ keyword, condition, body, start, step, at }: StatementOf<"loop">, path: Path): Work<Jump> {
    // A counter counts alike whether or not the loop is reached.
    const counting = { ...path, isCertain: true };
    yield* this.#each(start, counting);
    while (condition && (keyword === "for" || keyword === "while")) {
      const { bits, inputs } = own(this.frame.term(condition, path.scope));
      const inner = this.#decide(at, at.line, { bits: any(bits), inputs }, path);
      if (any(bits) === "?") break;
      if (any(bits) !== "1") return undefined;
      const jump = yield* this.run(body, inner);
      if (jump && jump !== "continue") return jump === "break" ? undefined : jump;
      yield* this.#each(step, counting);
    }
    // The first round shows what any round may change, so that the second stands for all of them.
    const unsure = { ...path, isCertain: false };
    yield* this.#each([body, ...step], unsure);
    this.frame.blur();
    return yield* this.#each([body, ...step], unsure);
  }

  #routine({ callee }: ExpressionOf<"call">, from: Scope) {
    const meaning = resolve(callee, from, "call");
    if (meaning?.kind !== "routine") return undefined;
    const scope = meaning.scope.inside(meaning.routine);
    return this.#active.has(scope) || this.#active.size >= MAX_CALL_DEPTH ? undefined : { ...meaning, scope };
  }

  *#task(call: ExpressionOf<"call">, path: Path): Work<undefined> {
    const found = this.#routine(call, path.scope);
    if (!found) return;
    const [{ routine, scope }, { at, args }] = [found, call];
    const inner = { ...path, scope, result: routine.name };
    // An argument may call the same function, so all are evaluated before any is assigned.
    const ports = routine.declarations
      .filter(({ direction }) => direction)
      .map(({ name, direction, value: fallback }, index) => {
        const given =
          args.find((each, place) => (each.name ? each.name === name : place === index))?.value ?? fallback;
        const port: Expression = { kind: "name", at, name };
        const width = referenceTo(port, scope, this.frame)?.shape?.width;
        const value = given && converted(this.frame.term(given, path.scope), width, false);
        if (value) own(value);
        return { port, direction, given, value };
      });
    for (const { port, direction, value } of ports)
      if (direction !== "output") this.assign(port, value, at, inner);
    this.#active.add(scope);
    yield* this.#each(routine.body, inner);
    this.#active.delete(scope);
    for (const { port, direction, given } of ports)
      if (given && direction !== "input") this.assign(given, this.frame.term(port, scope), at, path);
  }

  #function(call: ExpressionOf<"call">, scope: Scope): Term<Read> | undefined {
    const found = this.#routine(call, scope);
    const result = found?.scope.own(found.routine.name);
    const shape = result && this.frame.shapeOf(result);
    if (!result || !shape) return undefined;
    return fixed(shape.width, shape.signed, () => {
      const wasAdrift = this.#isAdrift;
      this.#isAdrift = false;
      complete(this.#task(call, { scope, guards: [], isCertain: true }));
      this.#isAdrift = wasAdrift;
      const value = own(
        this.frame.term({ kind: "name", at: call.at, name: result.declaration.name }, result.scope),
      );
      this.frame.forget(result);
      return value;
    });
  }
}
