// The objects' part of a console form: it acts only on what its page showed.
import { z } from "zod";
import { CallError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { type Work, workOf } from "../base/pacer.ts";

/** Words for a person. A version stands for what the words leave out, such as a file's content. */
const fact = z.union([z.string(), z.object({ text: z.string(), version: z.string() })]);

/** What a page showed, by label: `{ Branch: "main" }`. */
export const facts = z.record(z.string(), fact);
export type Facts = z.output<typeof facts>;

export const changedFacts = z.array(
  z.object({ label: z.string(), before: z.string().optional(), now: z.string().optional() }),
);
export type ChangedFacts = z.output<typeof changedFacts>;

/** What a call carries when a form makes it. */
export interface SentForm {
  name: string;
  /** The hidden fields that say which thing the form is about. */
  about: Record<string, string>;
  shown: Facts;
  /** The result holds a secret, so its receipt keeps none of it. */
  secret: boolean;
}

/** What the catalog knows of a form. */
export interface FormCheck<Context = unknown> {
  name: string;
  /** The facts as they are now. */
  current?(about: Record<string, string>, context: Context, args: JsonObject): Facts | Work<Facts>;
}

const textOf = (one?: Facts[string]) => (typeof one === "object" ? one.text : one);
const versionOf = (one?: Facts[string]) => (typeof one === "object" ? one.version : one);

/** Refuses a form's call, with the differences, if its facts no longer hold. */
export function* requireAsShown<Context>(
  form: FormCheck<Context> | undefined,
  { args, form: sent }: { args: JsonObject; form?: SentForm },
  context: Context,
): Work<void> {
  if (!sent) return;
  if (!form) throw new TypeError("The catalog lacks a form");
  const now = yield* workOf(() => form.current?.(sent.about, context, args) ?? {});
  const changed: ChangedFacts = Object.keys({ ...sent.shown, ...now })
    .filter((label) => versionOf(sent.shown[label]) !== versionOf(now[label]))
    .map((label) => ({ label, before: textOf(sent.shown[label]), now: textOf(now[label]) }));
  if (changed.length === 0) return;
  throw new CallError("OPERATION_CONFLICT", "This has changed since the page was shown.", { changed });
}
