// What the property tests of the parsers share. FUZZ_SCALE multiplies their runs, and FUZZ_SEED varies them.
import { runInNewContext } from "node:vm";
import * as fc from "fast-check";
import { vi } from "vitest";
import { CallError } from "../../shared/base/errors.ts";
import { MiB, MINUTE, SECOND } from "../../shared/base/limits.ts";

const scale = Number(process.env.FUZZ_SCALE ?? 1);
const seed = Number(process.env.FUZZ_SEED ?? 1);
vi.setConfig({ testTimeout: scale * MINUTE });

export const fuzz = (runs, property) => fc.assert(property, { seed, numRuns: runs * scale });

/** A few of a language's words. */
export const soupOf = (words) =>
  fc
    .tuple(fc.array(fc.constantFrom(...words), { minLength: 1, maxLength: 6 }), fc.constantFrom(" ", " ", ""))
    .map(([chosen, gap]) => chosen.join(gap) + gap);

const noise = fc.uint8Array({ maxLength: 4 }).map((bytes) => Buffer.from(bytes).toString("latin1"));
/** A place in a text of any length. */
export const place = fc.noBias(fc.nat(2 ** 24));

/** What a damaged or half-written input has been through. */
export function mutations(words) {
  const one = fc.record({
    kind: fc.constantFrom("insert", "insert", "overwrite", "overwrite", "remove", "remove", "copy", "cut"),
    at: place,
    from: place,
    length: fc.oneof(fc.nat(4), fc.nat(200)),
    piece: fc.oneof(soupOf(words), fc.constantFrom(...words), noise),
  });
  return fc.array(one, { minLength: 1, maxLength: 4 });
}

/** Bytes are mutated as Latin-1 text. */
export function mutate(original, list) {
  return list.reduce((text, { kind, at, from, length, piece }) => {
    const [start, source] = [at % (text.length + 1), from % (text.length + 1)];
    const [added, removed] = {
      insert: [piece, 0],
      overwrite: [piece, piece.length],
      remove: ["", length],
      copy: [text.slice(source, source + length), 0],
      cut: ["", text.length],
    }[kind];
    return text.slice(0, start) + added + text.slice(start + removed);
  }, original);
}

export const mutantsOf = (originals, words) =>
  fc.tuple(fc.constantFrom(...originals), mutations(words)).map(([original, list]) => mutate(original, list));

/** An input with a piece to repeat at some place in it: a part of itself, or some words. */
export const pumpsOf = (inputs, words) =>
  fc
    .tuple(inputs, place, fc.oneof(fc.integer({ min: 1, max: 40 }), soupOf(words)))
    .map(([text, where, piece]) => {
      const at = where % (text.length + 1);
      const repeated = typeof piece === "string" ? piece : text.slice(at, at + piece) || " ";
      return { before: text.slice(0, at), repeated, after: text.slice(at) };
    });

export const pumped = ({ before, repeated, after }, times = Math.floor(MiB / repeated.length)) =>
  before + repeated.repeat(times) + after;

/**
 * For work whose steps cannot be counted, such as a regular expression's. It ends a call that hangs: on a
 * mebibyte, linear work takes a small part of this time, and quadratic work many times as much.
 */
export const withoutHanging = (work) => runInNewContext("work()", { work }, { timeout: 20 * SECOND });

/** Undefined for a refusal with one of these codes. Any other error is a fault. */
export function unlessRefused(codes, work) {
  const refusal = (error) => {
    if (!(error instanceof CallError && codes.includes(error.failure.code))) throw error;
  };
  try {
    const result = work();
    return result instanceof Promise ? result.catch(refusal) : result;
  } catch (error) {
    return refusal(error);
  }
}
