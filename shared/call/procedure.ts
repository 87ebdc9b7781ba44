// A procedure is a function that one part of Bondpad asks a Durable Object to run. No caller can name one,
// and it is not on the call path: it makes no access check unless its own code does.
import { unwrap } from "../base/errors.ts";
import type { ProcedureHost } from "./messages.ts";

type Procedure<Modules, Args, Result> = (modules: Modules, args: Args) => Result | Promise<Result>;

/** Runs a procedure in its object, and throws its refusal here. Both sides are one bundle, so its name finds it. */
export async function ask<Result, Args = undefined>(
  object: ProcedureHost,
  { name }: Procedure<never, Args, Result>,
  args: NoInfer<Args>,
  requestId: string = crypto.randomUUID(),
): Promise<Result> {
  return unwrap(await object.ask<Result>(name, args, requestId));
}

/** The object's side of `ask`. Names are unique, so the name determines the types. */
export function procedureNamed<Modules, Result>(known: Procedure<Modules, never, unknown>[], name: string) {
  const [named, twin] = known.filter(
    (each): each is Procedure<Modules, unknown, Result> => each.name === name,
  );
  if (!named || twin) throw new TypeError("An object has no single procedure of this name");
  return named;
}
