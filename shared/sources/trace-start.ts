// The signals that a name in a request means.
import { CallError } from "../base/errors.ts";
import { clip, nearestName } from "../base/text.ts";
import type { Design } from "../rtl/design/design.ts";
import { mentionedIn } from "../rtl/design/mentions.ts";
import { isSignal, localName, type Scope, type Signal } from "../rtl/design/scope.ts";
import { nameOf, placeOf } from "./trace-steps.ts";

const scopesIn = (scope: Scope): Scope[] => [
  scope,
  ...[...scope.children.values()].filter(({ instance }) => instance === scope.instance).flatMap(scopesIn),
];

/** A name may have its generate blocks before it, and a select or a struct's member after it. */
export function signalsCalled(design: Design, instances: Scope[], module: string, signal: string): Signal[] {
  const all = instances.flatMap(scopesIn).flatMap((scope) => scope.all());
  const written = signal.replace(/^\\|^[\w$]+:(?!\d)/, "");
  const [whole, head] = [written.replace(/(?:\[[^\][]*\])+$/, ""), written.replace(/[.[].*/, "")];
  const tests: ((each: Signal) => boolean)[] = [
    (each) => [written, whole].includes(localName(each)) || nameOf(each) === whole,
    (each) => each.declaration.name === whole,
    (each) => localName(each) === head,
  ];
  const found =
    tests
      .values()
      .map((test) => all.filter(test))
      .find((some) => some.length > 0) ?? [];
  const [first] = found;
  if (first && isSignal(first)) return found.filter(isSignal);
  if (first)
    throw new CallError(
      "INVALID_ARGUMENT",
      `${clip(signal)} is no signal, but a ${first.declaration.kind}, declared at ${placeOf(first.declaration.at)}.`,
    );
  const nearest = nearestName(signal, [...new Set(all.filter(isSignal).slice(0, 5000).map(nameOf))]);
  const scopes = design.scopes.filter(({ instance }) => instance === instances[0]);
  const hidden = scopes.flatMap(({ off }) => off).find((block) => mentionedIn(block).includes(whole));
  const unread = scopes
    .flatMap(({ block, stops }) => block.unread.concat(stops))
    .find(({ names }) => names.length === 0 || names.includes(whole));
  const advice = hidden
    ? `The parameters turn off the generate block at ${placeOf(hidden.at)}, which names it.`
    : [nearest && `Did you mean ${nearest}?`, unread && `At ${placeOf(unread.at)}, ${unread.reason}.`]
        .filter(Boolean)
        .join(" ");
  throw new CallError("NOT_FOUND", `${clip(module)} has no signal ${clip(signal)}. ${advice}`.trim(), {
    nearest,
  });
}
