// A procedure is what one part of Bondpad asks of a Durable Object. No caller can name one, and it is
// not on the call path: it makes no access check unless its own code does.
import { unwrap } from "../base/errors.ts";
import type { ProcedureHost } from "./messages.ts";

export interface Procedure<Modules, Args, Result> {
  name: string;
  run: (modules: Modules, args: Args) => Result | Promise<Result>;
}

export const procedure = <Modules, Result, Args = undefined>(
  name: string,
  run: Procedure<Modules, Args, Result>["run"],
): Procedure<Modules, Args, Result> => ({ name, run });

/** Runs a procedure in its object, and throws its refusal here. */
export async function ask<Args, Result>(
  object: ProcedureHost,
  { name }: Procedure<never, Args, Result>,
  args: NoInfer<Args>,
  requestId: string = crypto.randomUUID(),
): Promise<Result> {
  return unwrap(await object.ask<Result>(name, args, requestId));
}

/** The object's side of `ask`. Names are unique, so the name determines the types. */
export function procedureNamed<Modules, Result>(known: Procedure<Modules, never, unknown>[], name: string) {
  const named = known.find((each): each is Procedure<Modules, unknown, Result> => each.name === name);
  if (!named) throw new TypeError("An object was asked for a procedure that it lacks");
  return named;
}
