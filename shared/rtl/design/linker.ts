// Finds the links of one instance.
import { forEach, type Work } from "../../base/pacer.ts";
import { clip } from "../../base/text.ts";
import type { Expression, ExpressionOf, Statement, StatementOf, Unread } from "../logic/syntax.ts";
import { argumentFor, operandsOf } from "../logic/walk.ts";
import { resolve, truthIn } from "./constants.ts";
import { writesOf } from "./dependence.ts";
import { expressionsIn, type Guard, type Link } from "./links.ts";
import { isInterfacePort } from "./names.ts";
import { Reads, signalsNamed } from "./reads.ts";
import type { Scope } from "./scope.ts";

type Context = Pick<Link, "scope" | "guard" | "within" | "isOff">;

/** The system tasks and functions that write arguments: the index of the first, and of the one after the last. */
const WRITERS: [RegExp, number, number?][] = [
  [/^\$(?:readmem[bh]|value\$plusargs|ferror)$/, 1, 2],
  [/^\$[fs]scanf$/, 2],
  [/^\$(?:fread|fgets|sformat|swrite[bho]?|cast|random|urandom)$/, 0, 1],
];
/** How many statements of tasks and functions are followed in a design, and how deep. */
const MAX_CALLED = 50_000;
const MAX_DEPTH = 100;

/** What the linkers of a design share. */
export interface Calls {
  followed: number;
  /** The functions that write only their own variables. */
  pure: Set<Scope>;
}

export class Linker {
  readonly links: Link[] = [];
  /** What could not be read, and may drive anything: it need not name a signal to do so. */
  readonly doubts: Unread[] = [];
  readonly #calling = new Set<Scope>();
  readonly #calls: Calls;
  #depth = 0;

  constructor(calls: Calls) {
    this.#calls = calls;
  }

  /** Adds what stands directly in an instance or a generate block. */
  *add(scope: Scope): Work<void> {
    if (scope.missing) {
      const at = scope.instance.module?.at;
      if (at && this.doubts.at(-1)?.at !== at)
        this.doubts.push({ kind: "unread", at, reason: scope.missing, names: [] });
      return;
    }
    for (const each of scope.block.unread.concat(scope.stops)) this.#stop(each, { scope });
    for (const process of scope.block.processes) {
      this.#statement(process.body, { scope, within: { process, scope } });
      yield;
    }
    yield* forEach(scope.children.values(), (child) => child.instantiation && this.#ports(child, scope));
  }

  #stop(unread: Unread, context: Context): void {
    const { at, reason, names } = unread;
    this.links.push({ ...context, kind: "stop", at, reason, signals: signalsNamed(names, context.scope) });
    if (names.length === 0 || /^the (?:macro|include|code) /.test(reason)) this.doubts.push(unread);
  }

  #ports(child: Scope, scope: Scope): void {
    const { connections = [], wildcard } = child.instantiation ?? {};
    const ports = new Set(child.module?.ports);
    for (const [index, { at, name, value }] of connections.entries()) {
      const port = name ?? child.module?.ports[index] ?? "";
      if (!value || (ports.has(port) && child.own(port))) continue;
      const reason =
        child.missing ?? `this connection fits no port that was read of ${clip(child.moduleName)}`;
      this.links.push({
        kind: "stop",
        at,
        scope,
        reason,
        signals: [...new Reads().add(value, scope).signals],
      });
    }
    if (wildcard && child.missing)
      this.doubts.push({ kind: "unread", at: wildcard, reason: child.missing, names: [] });
    for (const name of ports) {
      const [port, { at, value } = {}] = [child.own(name), child.connection(name)];
      if (!port || !at || !value || isInterfacePort(port)) continue;
      const { direction } = port.declaration;
      if (direction !== "output") this.links.push({ kind: "input", at, scope, value, port });
      if (direction !== "input") this.links.push({ kind: "output", at, scope, target: value, port });
    }
  }

  #statement(statement: Statement, outer: Context): void {
    const context = { ...outer, scope: outer.scope.inside(statement) };
    const { scope, guard } = context;
    const site = { outer: guard, scope, at: statement.at };
    const under = (inner: Guard, body: Statement) => this.#statement(body, { ...context, guard: inner });
    if (this.#calling.size > 0) this.#calls.followed++;
    this.#depth++;
    for (const each of expressionsIn(statement)) this.#followCalls(each, context, statement.kind === "call");
    if (statement.kind === "assignment")
      this.links.push({ ...context, kind: "assignment", at: statement.at, assignment: statement });
    else if (statement.kind === "unread") this.#stop(statement, context);
    else if (statement.kind === "block") for (const each of statement.body) this.#statement(each, context);
    else if (statement.kind === "if") this.#if(statement, context);
    else if (statement.kind === "case") this.#case(statement, context);
    else if (statement.kind === "delay") this.#statement(statement.body, context);
    else if (statement.kind === "event")
      under({ ...site, kind: "event", events: statement.events }, statement.body);
    else if (statement.kind === "wait")
      under({ ...site, kind: "wait", condition: statement.condition }, statement.body);
    else if (statement.kind === "loop") {
      for (const each of statement.start) this.#statement(each, context);
      for (const each of [statement.body, ...statement.step])
        under({ ...site, kind: "loop", statement }, each);
    }
    this.#depth--;
  }

  #if({ branches, otherwise }: StatementOf<"if">, context: Context): void {
    let { guard, isOff } = context;
    for (const { at, condition, body } of branches) {
      const truth = truthIn(condition, context.scope);
      const asked = { kind: "if", outer: guard, scope: context.scope, at, condition } as const;
      this.#statement(body, {
        ...context,
        guard: { ...asked, holds: true },
        isOff: isOff || truth === false,
      });
      [guard, isOff] = [{ ...asked, holds: false }, isOff || truth === true];
    }
    if (otherwise) this.#statement(otherwise, { ...context, guard, isOff });
  }

  #case(statement: StatementOf<"case">, context: Context): void {
    const { scope, guard: outer } = context;
    const { items, otherwise, subject, keyword } = statement;
    const all = otherwise ? [...items, { at: otherwise.at, labels: [], body: otherwise }] : items;
    let { isOff } = context;
    for (const [item, { at, labels, body }] of all.entries()) {
      const matches = labels.map((right) =>
        keyword === "case"
          ? truthIn({ kind: "binary", at, operator: "===", left: subject, right }, scope)
          : undefined,
      );
      const never = matches.length > 0 && matches.every((match) => match === false);
      this.#statement(body, {
        ...context,
        guard: { kind: "case", outer, scope, at, statement, item },
        isOff: isOff || never,
      });
      isOff ||= matches.includes(true);
    }
  }

  #followCalls(expression: Expression, context: Context, isStatement = false): void {
    for (const each of operandsOf(expression)) this.#followCalls(each, context);
    if (expression.kind !== "call") return;
    const name = "name" in expression.callee ? expression.callee.name : "";
    if (name[0] !== "$") return this.#routine(expression, name, context, isStatement);
    const [, from, to] = WRITERS.find(([pattern]) => pattern.test(name)) ?? [];
    const targets = from === undefined ? [] : operandsOf(expression).slice(from, to);
    if (isStatement || targets.length > 0)
      this.links.push({ ...context, kind: "call", at: expression.at, call: expression, targets });
  }

  /** A task's statements count as the caller's. So do a function's, since it may write the module's signals. */
  #routine(call: ExpressionOf<"call">, name: string, context: Context, isStatement: boolean): void {
    const { at } = call;
    const stop = (reason: string) => {
      const signals = [...new Reads().add(call, context.scope).signals];
      this.links.push({ ...context, kind: "stop", at, reason, signals });
    };
    const meaning = resolve(call.callee, context.scope, "call");
    if (meaning?.kind !== "routine")
      return isStatement ? stop(`what ${clip(name)} does is not known`) : undefined;
    const { routine } = meaning;
    const scope = meaning.scope.inside(routine);
    if (this.#calling.has(scope) || (!isStatement && this.#calls.pure.has(scope))) return;
    if (this.#calls.followed > MAX_CALLED || this.#depth > MAX_DEPTH)
      return stop("there are too many calls to follow");

    const args = routine.declarations
      .filter(({ direction }) => direction)
      .flatMap(({ name, direction }, index) => {
        const value = argumentFor(call.args, name, index);
        const port = scope.own(name);
        return value && port ? { direction, value, port } : [];
      });
    // A function's value is followed where it is used, so the call is no load of its own.
    const loads = isStatement ? args.filter(({ direction }) => direction !== "output") : [];
    for (const { value, port } of loads) this.links.push({ ...context, kind: "input", at, value, port });
    const known = this.links.length;
    this.#calling.add(scope);
    for (const each of routine.body) this.#statement(each, { ...context, scope });
    this.#calling.delete(scope);
    const outputs = args.filter(({ direction }) => direction !== "input");
    if (
      !isStatement &&
      outputs.length === 0 &&
      !this.links.slice(known).some((link) => reachesOut(link, scope))
    ) {
      this.links.length = known;
      this.#calls.pure.add(scope);
    } else if (!isStatement)
      for (const { value, port } of args) this.links.push({ ...context, kind: "input", at, value, port });
    for (const { value, port } of outputs)
      this.links.push({ ...context, kind: "output", at, target: value, port });
  }
}

const reachesOut = (link: Link, routine: Scope) =>
  writesOf(link).some(({ scope }) => scope !== routine && !`${scope.path}.`.startsWith(`${routine.path}.`));
