// What a name means, by Verilog's rules of scope.
import type { Expression, ExpressionOf, Routine } from "../logic/syntax.ts";
import type { Named, Scope } from "./scope.ts";

export type Select = ExpressionOf<"member" | "index" | "slice">;

export type Meaning =
  /** A signal, a constant or a type, and the selects on it, innermost first. */
  | { kind: "named"; named: Named; selects: Select[] }
  | { kind: "routine"; scope: Scope; routine: Routine }
  | { kind: "scope"; scope: Scope }
  /** An array of instances or a generate loop, in `scope`, which still needs its index. */
  | { kind: "scopes"; scope: Scope; name: string };

/** Gives the value of an index, if it is constant. */
export type Indexer = (index: Expression, scope: Scope) => number | undefined;

function within(scope: Scope, name: string, isCall: boolean): Meaning | undefined {
  const [named, routine, child] = [scope.own(name), scope.block.routines.get(name), scope.children.get(name)];
  if (named && !isCall) return { kind: "named", named, selects: [] };
  if (routine) return { kind: "routine", scope, routine };
  if (child) return { kind: "scope", scope: child };
  return scope.arrays?.has(name) ? { kind: "scopes", scope, name } : undefined;
}

function visible(scope: Scope, name: string, isCall: boolean): Meaning | undefined {
  let found = within(scope, name, isCall);
  for (const each of scope.block.imports) {
    const from = !found && (each.name ?? name) === name && scope.world.package(each.package);
    if (from) found = within(from, name, isCall);
  }
  return found;
}

function lookUp(start: Scope, name: string, isCall: boolean): Meaning | undefined {
  for (
    let scope: Scope | undefined = start;
    scope;
    scope = scope === start.instance ? undefined : scope.parent
  ) {
    const found = visible(scope, name, isCall);
    if (found) return found;
  }
  for (const scope of start.world.outside) {
    const found = visible(scope, name, isCall);
    if (found) return found;
  }
  return undefined;
}

/** A hierarchical name may start at any scope above, or at a top. */
function upwards(start: Scope, name: string): Meaning | undefined {
  for (let scope: Scope | undefined = start; scope; scope = scope.parent) {
    const found = within(scope, name, true);
    if (found) return found;
    if (scope.module?.name === name) return { kind: "scope", scope };
  }
  const top = start.world.tops.find((each) => each.name === name);
  return top && { kind: "scope", scope: top };
}

export const isInterfacePort = ({ scope, declaration: { type } }: Named): boolean =>
  scope === scope.instance && (type.name === "interface" || scope.world.isInterface(type.name));

/** `role` is `call` for the name of a function or a task, and `head` for what a dot follows. */
export function meaningOf(
  expression: Expression,
  scope: Scope,
  indexer: Indexer,
  role?: "call" | "head",
): Meaning | undefined {
  if (expression.kind === "name") {
    const { name } = expression;
    if (expression.package !== undefined) {
      const from = scope.world.package(expression.package);
      return from && within(from, name, role === "call");
    }
    const found = lookUp(scope, name, role === "call") ?? (role && upwards(scope, name));
    return found?.kind === "named" && isInterfacePort(found.named) ? connected(found.named, indexer) : found;
  }
  if (expression.kind !== "member" && expression.kind !== "index" && expression.kind !== "slice")
    return undefined;
  const of = meaningOf(
    expression.of,
    scope,
    indexer,
    role || expression.kind === "member" ? "head" : undefined,
  );
  if (of?.kind === "named") return { ...of, selects: [...of.selects, expression] };
  if (of?.kind === "scopes" && expression.kind === "index") {
    const child = of.scope.children.get(`${of.name}[${indexer(expression.index, scope)}]`);
    return child && { kind: "scope", scope: child };
  }
  if (of?.kind !== "scope" || expression.kind !== "member") return undefined;
  const found = within(of.scope, expression.name, role === "call");
  return found?.kind === "named" && isInterfacePort(found.named) ? connected(found.named, indexer) : found;
}

/** The interface that a port stands for. A modport, as in `bus.master`, changes nothing about that. */
function connected({ scope, declaration }: Named, indexer: Indexer): Meaning | undefined {
  const [{ parent }, value] = [scope, scope.connection(declaration.name)?.value];
  if (!parent || !value || scope.element) return undefined;
  const whole = value.kind === "member" ? meaningOf(value.of, parent, indexer, "head") : undefined;
  const isModport = whole?.kind === "scope" && whole.scope.module?.name === declaration.type.name;
  return isModport ? whole : meaningOf(value, parent, indexer);
}
