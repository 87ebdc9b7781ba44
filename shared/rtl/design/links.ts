// Everything in one instance that writes or reads a signal.
import type {
  Assignment,
  Expression,
  ExpressionOf,
  Place,
  Process,
  Statement,
  StatementOf,
  TimingEvent,
} from "../logic/syntax.ts";
import type { Scope, Scoped, Signal } from "./scope.ts";

/** One of the conditions under which a statement runs. Those around it follow in `outer`. */
export type Guard = { outer?: Guard; scope: Scope; at: Place } & (
  | { kind: "if"; condition: Expression; holds: boolean }
  /** `item` is an index of `statement.items`, or their count for the default. */
  | { kind: "case"; statement: StatementOf<"case">; item: number }
  | { kind: "loop"; statement: StatementOf<"loop"> }
  | { kind: "event"; events: TimingEvent[] }
  | { kind: "wait"; condition: Expression }
);

interface Site {
  at: Place;
  /** Where it stands, and where the names in it are meant. */
  scope: Scope;
  guard?: Guard;
  /** The process that it is in, or that calls the task or the function that it is in, and that process's scope. */
  within?: { process: Process; scope: Scope };
  /** Whether the parameters keep it from ever running. */
  isOff?: boolean;
}

/** Those of one process are listed in the order of its source. */
export type Link = Site &
  (
    | { kind: "assignment"; assignment: Assignment }
    /** The parent's `value` drives an instance's input, or a caller's drives an argument. */
    | { kind: "input"; value: Expression; port: Signal }
    /** An instance's output, or a task's, drives the parent's or the caller's `target`. An inout has both links. */
    | { kind: "output"; target: Expression; port: Signal }
    /** A system task, such as `$display`, or `$readmemh`, which writes its `targets`. */
    | { kind: "call"; call: ExpressionOf<"call">; targets: Expression[] }
    /** What may write or read these signals, and cannot be followed. */
    | { kind: "stop"; reason: string; signals: Signal[] }
  );

/** The expressions that a guard asks about. Of a case, those are its subject and the labels that are tried. */
export function askedBy(guard: Guard): Scoped[] {
  const scoped = (values: Expression[]) => values.map((value) => ({ scope: guard.scope, value }));
  switch (guard.kind) {
    case "case": {
      const { subject, items } = guard.statement;
      return scoped([subject, ...items.slice(0, guard.item + 1).flatMap(({ labels }) => labels)]);
    }
    case "loop":
      return scoped(
        guard.statement.keyword !== "foreach" && guard.statement.condition ? [guard.statement.condition] : [],
      );
    case "event":
      return scoped(guard.events.flatMap(({ value, guard }) => [value].concat(guard ?? [])));
    default:
      return scoped([guard.condition]);
  }
}

/** The expressions that a statement itself holds, without those of the statements in it. */
export function expressionsIn(statement: Statement): Expression[] {
  switch (statement.kind) {
    case "assignment":
      return [statement.value, statement.target];
    case "if":
      return statement.branches.map(({ condition }) => condition);
    case "case":
      return [statement.subject, ...statement.items.flatMap(({ labels }) => labels)];
    case "loop":
    case "wait":
      return statement.condition ? [statement.condition] : [];
    case "event":
      return statement.events.map(({ value }) => value);
    case "call":
      return [statement.call];
    case "jump":
      return statement.value && statement.keyword === "return" ? [statement.value] : [];
    case "unread":
      return [statement];
    default:
      return [];
  }
}
