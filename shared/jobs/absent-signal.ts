// Why a job's waveform lacks a signal, as far as the job's own sources and choice of dump tell.
import type { Work } from "../base/pacer.ts";
import { clip, counted, listSome } from "../base/text.ts";
import { resolve, shapeOf, valueOf } from "../rtl/design/constants.ts";
import { isSignal, type Named, pathOf } from "../rtl/design/scope.ts";
import { isPlain } from "../rtl/values/bits.ts";
import { AbsentSignal } from "../waves/absent.ts";
import { ARRAY_LIMITS, meaningsOf } from "../waves/dump.ts";
import { hexOf } from "../waves/hex.ts";
import { endsWithParts, plainName } from "../waves/name-patterns.ts";
import type { Job, Jobs, JobSources } from "./jobs.ts";
import { logicOfJob } from "./logic.ts";

/** Runs a query of a job's waveform. The sources are read only if it names a signal that is not there. */
export function* explainingAbsence<T>(jobs: Jobs, job: Job, query: Work<T>): Work<T> {
  try {
    return yield* query;
  } catch (error) {
    if (!(error instanceof AbsentSignal)) throw error;
    const sources = jobs.sourcesOf(job);
    const cause = sources && !sources.design.command && (yield* causeOf(error.typed, sources, job.engine));
    throw cause ? error.because(cause) : error;
  }
}

function* causeOf(typed: string, sources: JobSources, engine: string): Work<string | undefined> {
  const { top, dumpChoice: { scopes = [] } = {} } = sources.design;
  const recorded = `This job recorded only ${listSome(scopes, 5, 80)}: run it again with other dump.scopes.`;
  const found = yield* declarationsOf(plainName(typed).replace(/(?:\[[^[\]]*\])+$/, ""), sources, engine);
  const [named] = found;
  if (!named) return scopes.length > 0 ? recorded : undefined;

  const { at, unpacked } = named.declaration;
  const subject = `${clip(pathOf(named), 200)} (${clip(at.path, 200)}:${at.line})`;
  if (!isSignal(named)) {
    const [bits = "", other] = new Set(found.map((each) => valueOf(each)?.bits));
    const value = isPlain(bits) && bits.length <= 256 && !other ? `, ${bits.length}'h${hexOf(bits)}` : "";
    return `${subject} is not a signal. Write its value${value}.`;
  }
  const isWithin = (scope: string) =>
    meaningsOf(scope, top).some((each) => pathOf(named).startsWith(`${each}.`));
  if (scopes.length > 0 && !scopes.some(isWithin)) return `${subject} is outside the dump. ${recorded}`;
  if (unpacked.length === 0)
    return `${subject} was not recorded. A dump lacks what its $dumpvars leaves out, and may lack strings and unused signals. Name its scope in dump.scopes.`;

  const whole = shapeOf(named);
  let word = whole;
  while (word?.array?.isUnpacked) word = word.array.element;
  const size =
    whole && word ? ` of ${counted(whole.width / word.width, "word")} of ${counted(word.width, "bit")}` : "";
  return `${subject} is an array${size}. ${ARRAY_LIMITS} To see a word that it lacks, assign that to a wire.`;
}

/** The first few declarations that a name's last parts may mean. */
function* declarationsOf(typed: string, sources: JobSources, engine: string): Work<Named[]> {
  const dot = typed.lastIndexOf(".");
  const [within, name] = [typed.slice(0, Math.max(dot, 0)), typed.slice(dot + 1)];
  const found = new Set<Named>();
  for (const [index, scope] of (yield* logicOfJob(sources, [], engine)).scopes.entries()) {
    if (index % 256 === 255) yield;
    if (within && !endsWithParts(scope.path, within)) continue;
    const meaning = resolve({ kind: "name", at: { path: "", line: 0 }, name }, scope);
    if (meaning?.kind === "named" && found.add(meaning.named).size === 100) break;
  }
  return [...found];
}
