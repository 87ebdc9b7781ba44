import * as fc from "fast-check";
import { expect, test } from "vitest";
import { complete } from "../../shared/base/pacer.ts";
import { applyEdits } from "../../shared/files/edit.ts";
import { occurrences } from "../../shared/files/occurrences.ts";
import { runs } from "./helpers.ts";

const textOf = (units, minLength = 0, maxLength = 4) =>
  fc.string({ unit: fc.constantFrom(...units), minLength, maxLength });
const toLf = (text) => text.replaceAll("\r\n", "\n");

/** The edited file or the code of the refusal. Strings hold one byte in each character. */
function outcome(source, edits) {
  try {
    return Buffer.from(complete(applyEdits("a", Buffer.from(source, "latin1"), edits))).toString("latin1");
  } catch (error) {
    return error.failure.code;
  }
}

function model(source, edits) {
  let text = source;
  for (const { oldText, newText, all } of edits) {
    if (!text.includes(oldText)) return "EDIT_NOT_FOUND";
    if (!all && text.indexOf(oldText) !== text.lastIndexOf(oldText)) return "EDIT_AMBIGUOUS";
    text = text.split(oldText).join(newText);
  }
  return text;
}

const edits = fc.array(
  fc.record({
    oldText: textOf(["a", "b", "\n"], 1, 3),
    newText: textOf(["a", "$&", "\n"]),
    all: fc.boolean(),
  }),
  { minLength: 1, maxLength: 2 },
);

test("edits agree with split and join, whatever other bytes a file holds", async () => {
  await fc.assert(
    fc.property(textOf(["a", "b", "\n", "\xa9", "\0"], 5, 12), edits, (source, list) => {
      expect(outcome(source, list)).toBe(model(source, list));
    }),
    runs(2000),
  );
});

test("a CRLF file is edited as its LF twin is, and stays CRLF", async () => {
  const toCrlf = (text) => text.replaceAll("\n", "\r\n");
  await fc.assert(
    fc.property(textOf(["a", "b", "\n"], 5, 12), edits, (text, [edit]) => {
      expect(outcome(toCrlf(`${text}\n`), [edit])).toBe(toCrlf(model(`${text}\n`, [edit])));
    }),
    runs(2000),
  );
});

test("with mixed line ends, the bytes around a match stay, and new lines end as matched ones did", async () => {
  const mixed = textOf(["a", "\xa9", "\n", "\r\n"], 0, 6);
  await fc.assert(
    fc.property(
      mixed,
      textOf(["a", "\n", "\r\n"]),
      mixed,
      textOf(["a", "\n"]),
      (before, inner, after, text) => {
        const edited = outcome(`${before}<${inner}>${after}`, [
          { oldText: `<${toLf(inner)}>`, newText: `<${text}>` },
        ]);
        const [start, written, end] = edited.split(/[<>]/);
        expect([start, toLf(written), end]).toEqual([before, text, after]);
        const allowed = inner.match(/\r?\n/g) ?? ["\n", "\r\n"];
        expect(allowed).toEqual(expect.arrayContaining(written.match(/\r?\n/g) ?? []));
      },
    ),
    runs(2000),
  );
});

test("a long text is found wherever a plain search finds it", async () => {
  const blocks = ["a".repeat(150), "ab".repeat(75), "b"];
  await fc.assert(
    fc.property(textOf(blocks, 4, 12), textOf(blocks, 2, 4), fc.boolean(), (text, wanted, overlap) => {
      const expression = new RegExp(overlap ? `(?=${wanted})` : wanted, "g");
      const expected = Array.from(text.matchAll(expression), (match) => match.index);
      expect([...occurrences(text, wanted, { overlap })]).toEqual(expected);
    }),
    runs(500),
  );
});
