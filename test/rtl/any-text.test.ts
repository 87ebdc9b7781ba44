import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Code } from "../../shared/rtl/code.ts";
import { readings } from "../../shared/rtl/conditionals.ts";
import { readOutline } from "../../shared/rtl/outline.ts";
import { tokenize } from "../../shared/rtl/tokenize.ts";
import { UnitReader } from "../../shared/rtl/units.ts";

const PIECES =
  `module endmodule interface package function endfunction task class property begin end bind import extern
  typedef input parameter a b \\x \`ifdef \`else \`elsif \`endif \`define \`M \`include \`timescale \`protected
  ( ) [ ] { } ; , . : # = " """ /* */ // \\ ' @ é`.split(/\s+/);
const soup = fc
  .array(fc.constantFrom(...PIECES, "\n", "\r"), { minLength: 1, maxLength: 6 })
  .map((pieces) => `${pieces.join(" ")} `);
const bytes = fc.uint8Array({ minLength: 1, maxLength: 60 }).map((array) => Buffer.from(array).toString());

test("any text splits into tokens that are in it, in order and apart, and gives an outline", async () => {
  const property = fc.property(fc.array(fc.oneof(soup, bytes)), (parts) => {
    const source = parts.join("");
    const { texts, starts } = tokenize(source);
    expect(texts.map((text, index) => source.slice(starts[index], starts[index] + text.length))).toEqual(
      texts,
    );
    expect(
      starts.filter((start, index) => index > 0 && start < starts[index - 1] + texts[index - 1].length),
    ).toEqual([]);
    expect(readOutline(source).units.length).toBeLessThanOrEqual(texts.length);
  });
  await fc.assert(property, { seed: 3, numRuns: 2000 });
});

/** Counts the characters that the tokenizer looks at, one by one or in a search, so that no clock is needed. */
function tokenizerSteps(source) {
  let steps = 0;
  class Counted extends String {
    charCodeAt(index) {
      steps++;
      return source.charCodeAt(index);
    }
    indexOf(wanted, from) {
      const at = source.indexOf(wanted, from);
      steps += (at === -1 ? source.length : at) - from;
      return at;
    }
  }
  tokenize(new Counted(source));
  return steps;
}

function readerSteps(source) {
  let steps = 0;
  class Counted extends Code {
    at(index) {
      steps++;
      return super.at(index);
    }
  }
  Array.from(readings(tokenize(source)), (tokens) => new UnitReader(new Counted(tokens)));
  return steps;
}

test("the tokenizer looks at each character of any repeated text a few times at most", async () => {
  const property = fc.property(fc.oneof(soup, bytes), (piece) => {
    expect(tokenizerSteps(piece.repeat(200))).toBeLessThanOrEqual(4 * piece.length * 200);
  });
  await fc.assert(property, { seed: 4, numRuns: 500 });
});

test("ten times any repeated text costs the reader about ten times the steps", async () => {
  const property = fc.property(fc.constantFrom("", "module m; ", "module m ( "), soup, (start, piece) => {
    expect(readerSteps(start + piece.repeat(300))).toBeLessThanOrEqual(
      15 * readerSteps(start + piece.repeat(30)) + 100,
    );
  });
  await fc.assert(property, { seed: 5, numRuns: 1000 });
});

test.each(["(", "[", "{", "begin ", "`ifdef X ", "module m "])(
  "100,000 of %j nested are read to the end",
  (opener) => {
    expect(
      readOutline(`module top; ${opener.repeat(100_000)} endmodule module last; a u (); endmodule`).units.at(
        -1,
      ),
    ).toMatchObject({
      name: "last",
      instances: [{ instance: "u" }],
    });
  },
);
