// Lists a waveform's signals and scopes, one level at a time, for a caller who does not know their names.
import { z } from "zod";
import { KiB } from "../../base/limits.ts";

import { takeFitting } from "../../base/response-budget.ts";
import { formatCount } from "../../base/text.ts";
import type { Cursor } from "../../call/paging.ts";
import { absent, LACKS_SIGNALS } from "../absent.ts";
import { boundsOf } from "../choose.ts";
import { isGlob, nameMatcher, plainName, withinScope } from "../name-patterns.ts";
import type { Signal, Waveform } from "../waveform.ts";

const PAGE_SIZE = 200;
const MAX_SCOPES = 10_000;

const scopeOf = (name: string) => name.slice(0, Math.max(name.lastIndexOf("."), 0));

/** As in a declaration: `data[7:0]`, `clk` or `level (real)`. */
function suffixOf(signal: Signal): string {
  if (signal.type) return ` (${signal.type})`;
  return signal.width > 1 || signal.range ? `[${boundsOf(signal).join(":")}]` : "";
}

/** The scope that holds every signal, and those of some names that are a scope's whole name. */
function* survey(waveform: Waveform, names: string[]) {
  let top: string | undefined;
  const wholeScopes = new Set<string>();
  let [last, count] = ["", 0];
  for (const signal of waveform.signals()) {
    if (++count % 200 === 0) yield;
    const scope = `${scopeOf(plainName(signal.name))}.`;
    if (scope === last) continue;
    last = scope;
    top = withinScope([top === undefined ? scope : `${top}.`, scope]).scope;
    for (const name of names) if (scope.startsWith(`${name}.`)) wholeScopes.add(name);
  }
  return { top, wholeScopes };
}

/** Tests for the signals and the scopes that a name or a glob lists. A scope's name lists what is in it. */
function testsFor(name: string, isWholeScope: boolean) {
  const inScope = isWholeScope ? (found: string) => scopeOf(found) === name : nameMatcher(`${name}.*`);
  if (isWholeScope) return { name, signal: inScope, scope: inScope };
  const fits = nameMatcher(name);
  if (isGlob(name)) return { name, signal: fits, scope: fits };
  return { name, signal: (found: string) => fits(found) || inScope(found), scope: inScope };
}

interface Entry {
  name: string;
  suffix: string;
  isScope: boolean;
}

export function* listNames(waveform: Waveform, typed: string[], cursor: Cursor) {
  const names = typed.map(plainName);
  const { top, wholeScopes } = yield* survey(waveform, names);
  const tests =
    names.length > 0
      ? names.map((name) => testsFor(name, wholeScopes.has(name)))
      : [testsFor(top ?? "", true)];
  const { scopes, signals, total, unmatched } = yield* gather(waveform, tests, cursor.position(z.int()) ?? 0);
  if (names.length > 0 && unmatched.length > 0) throw yield* absent(waveform, unmatched);

  const first = cursor.position(z.int()) ?? 0;
  const below = Array.from(scopes, ([name, count]) => ({ name, suffix: ` (${count})`, isScope: true }));
  // Scopes come first, so that a page of many signals does not hide the way down.
  const { taken } = takeFitting([...below.slice(first), ...signals(below.length)], PAGE_SIZE, 100 * KiB);
  const { scope, names: short } = withinScope(taken.map(({ name }) => name));
  const shown = (isScope: boolean) =>
    taken.flatMap((entry, at) => (entry.isScope === isScope ? `${short[at]}${entry.suffix}` : []));
  const next = first + taken.length;
  const notes = [];
  if (next < below.length + total) notes.push(`${formatCount(total)} signals match in all.`);
  if (below.length === MAX_SCOPES) notes.push(`Only the first ${formatCount(MAX_SCOPES)} scopes are listed.`);
  if (!waveform.hasAllSignals) notes.push(LACKS_SIGNALS);
  const fields = {
    ...(scope && { scope }),
    signals: shown(false),
    scopes: shown(true),
    nextCursor: next < below.length + total ? cursor.seal(next) : null,
  };
  return { fields, notes };
}

/** The matching scopes with their numbers of signals, and the signals that a page from `first` could hold. */
function* gather(waveform: Waveform, tests: ReturnType<typeof testsFor>[], first: number) {
  const scopes = new Map<string, number>();
  const unmatched = new Set(tests);
  const fits = (name: string, kind: "signal" | "scope") => {
    const fitting = tests.filter((test) => test[kind](name));
    for (const test of fitting) unmatched.delete(test);
    return fitting.length > 0;
  };
  const skipped = Math.max(first - MAX_SCOPES, 0);
  const kept: Entry[] = [];
  let [total, work] = [0, 0];
  let within: { scope: string; matches: string[] } = { scope: "", matches: [] };
  for (const signal of waveform.signals()) {
    const name = plainName(signal.name);
    const scope = scopeOf(name);
    if (scope !== within.scope) {
      within = { scope, matches: [] };
      for (let each = scope; each; each = scopeOf(each)) {
        work += tests.length * each.length;
        if (fits(each, "scope")) within.matches.unshift(each);
      }
    }
    for (const each of within.matches) {
      if (scopes.has(each) || scopes.size < MAX_SCOPES) scopes.set(each, (scopes.get(each) ?? 0) + 1);
    }
    if (fits(name, "signal") && total++ >= skipped && total <= first + PAGE_SIZE)
      kept.push({ name, suffix: suffixOf(signal), isScope: false });
    work += tests.length * name.length;
    if (work < 20_000) continue;
    work = 0;
    yield;
  }
  const signals = (scopeCount: number) => kept.slice(Math.max(first - scopeCount, 0) - skipped);
  return { scopes, signals, total, unmatched: Array.from(unmatched, ({ name }) => name) };
}
