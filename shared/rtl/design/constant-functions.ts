// Runs a function on constants, as a parameter's `clog2(DEPTH)` needs.
import type { Expression, Routine, Statement } from "../logic/syntax.ts";
import { type Bits, unknownBits } from "../values/bits.ts";
import type { Named, Scope } from "./scope.ts";
import type { Part } from "./shapes.ts";

/** How expressions are evaluated. It takes a variable's value from `variables`. */
export interface Evaluator {
  variables: Map<Named, Bits>;
  /** Counts a statement, and says whether there is time for it. */
  affords(): boolean;
  truth(condition: Expression, scope: Scope): boolean | undefined;
  /** Which bits of which variable an assignment sets, and to what. */
  write(
    target: Expression,
    value: Expression,
    scope: Scope,
  ): { named: Named; width: number; part: Part; bits: Bits } | undefined;
}

type Outcome = "next" | "return" | "break" | "continue" | "unknown";

/** Gives nothing if the function does what only a simulator can tell. */
export function runFunction(routine: Routine, inside: Scope, evaluator: Evaluator): Bits | undefined {
  const { variables } = evaluator;
  const result: Expression = { kind: "name", at: routine.at, name: routine.name };

  function assign(target: Expression, value: Expression, scope: Scope): Outcome {
    const written = evaluator.write(target, value, scope);
    if (!written) return "unknown";
    const { named, width, part, bits } = written;
    const [old, end] = [variables.get(named) ?? unknownBits(width), width - part.offset];
    if (!(part.offset >= 0 && end >= bits.length)) return "unknown";
    variables.set(named, old.slice(0, end - bits.length) + bits + old.slice(end));
    return "next";
  }

  function all(statements: Statement[], scope: Scope): Outcome {
    for (const each of statements) {
      const outcome = run(each, scope);
      if (outcome !== "next") return outcome;
    }
    return "next";
  }

  function choose(
    branches: { condition: Expression; body: Statement }[],
    otherwise: Statement | undefined,
    scope: Scope,
  ): Outcome {
    for (const { condition, body } of branches) {
      const holds = evaluator.truth(condition, scope);
      if (holds !== false) return holds ? run(body, scope) : "unknown";
    }
    return otherwise ? run(otherwise, scope) : "next";
  }

  function run(statement: Statement, outer: Scope): Outcome {
    const scope = outer.inside(statement);
    if (!evaluator.affords()) return "unknown";
    if (statement.kind === "empty") return "next";
    if (statement.kind === "assignment") return assign(statement.target, statement.value, scope);
    if (statement.kind === "block") return all(statement.body, scope);
    if (statement.kind === "if") return choose(statement.branches, statement.otherwise, scope);
    if (statement.kind === "case" && statement.keyword === "case")
      return choose(caseBranches(statement.subject, statement.items), statement.otherwise, scope);
    if (statement.kind === "jump" && statement.keyword !== "disable")
      return statement.value && assign(result, statement.value, scope) === "unknown"
        ? "unknown"
        : statement.keyword;
    if (statement.kind !== "loop" || !/^(?:for|while)$/.test(statement.keyword)) return "unknown";
    for (
      let outcome = all(statement.start, scope);
      outcome === "next";
      outcome = all(statement.step, scope)
    ) {
      const goesOn = statement.condition ? evaluator.truth(statement.condition, scope) : true;
      const round = goesOn ? run(statement.body, scope) : goesOn === false ? "break" : "unknown";
      if (round !== "next" && round !== "continue") return round === "break" ? "next" : round;
    }
    return "unknown";
  }

  const named = inside.own(routine.name);
  return all(routine.body, inside) === "unknown" ? undefined : named && variables.get(named);
}

/** The items of a plain `case`, each once for every label, with the condition that the label stands for. */
export const caseBranches = <Item extends { labels: Expression[] }>(left: Expression, items: Item[]) =>
  items.flatMap((item) =>
    item.labels.map((right) => {
      const condition: Expression = { kind: "binary", at: right.at, operator: "===", left, right };
      return { ...item, condition };
    }),
  );
