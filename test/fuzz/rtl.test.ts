import { globSync, readFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { complete } from "../../shared/base/pacer.ts";
import { Code } from "../../shared/rtl/code.ts";
import { readMentions } from "../../shared/rtl/mentions.ts";
import { readOutline } from "../../shared/rtl/outline.ts";
import { writeStubs } from "../../shared/rtl/stubs.ts";
import { tokenize } from "../../shared/rtl/tokenize.ts";
import { memorySources } from "../jobs/memory-sources.ts";
import { wholeHierarchy } from "../support/at-once.ts";
import { fuzz, mutantsOf, pumped, pumpsOf, soupOf, unlessRefused, withoutHanging } from "./fuzz.ts";

const WORDS = [
  ...`module endmodule interface package function endfunction task class property begin end bind import extern
  typedef input parameter a b .a( a#( \\x \`ifdef \`else \`elsif \`endif \`define \`M \`include \`timescale \`protected
  ( ) [ ] { } ; , . : # = " """ /* */ // \\ ' @ é`.split(/\s+/),
  "a b (",
  "\n",
  "\r",
];
const SAMPLE = globSync("cli/sample/*/*.sv")
  .toSorted()
  .map((path) => readFileSync(path, "utf8"));
const scraps = fc
  .tuple(fc.constantFrom("", "module m; ", "module m ( "), fc.array(soupOf(WORDS)))
  .map(([start, pieces]) => start + pieces.join(""));
const sources = fc.oneof(mutantsOf(SAMPLE, WORDS), scraps);

function readAll(source) {
  const outline = readOutline(source);
  const cells = new Set(outline.units.flatMap(({ instances }) => instances.map(({ module }) => module)));
  return { outline, mentions: readMentions(source), stubs: complete(writeStubs([...cells], [source])) };
}

test("any text splits into tokens that are in it, in order and apart", async () => {
  const property = fc.property(sources, fc.boolean(), (source, wholeDirectives) => {
    const { texts, starts } = tokenize(source, wholeDirectives);
    const misplaced = texts.filter(
      (text, index) =>
        !source.startsWith(text, starts[index]) || starts[index] + text.length > starts[index + 1],
    );
    expect(misplaced).toEqual([]);
  });
  await fuzz(500, property);
});

test("any text gives an outline whose lines are in it, and the same one with CRLF and a byte-order mark", async () => {
  const property = fc.property(sources, (text) => {
    const source = text.replaceAll("\r", "");
    const outline = readOutline(source);
    const lineCount = source.split("\n").length;
    for (const { line, endLine, instances } of outline.units) {
      const lines = [1, line, ...instances.map((instance) => instance.line), endLine, lineCount];
      expect(lines).toEqual(lines.toSorted((a, b) => a - b));
    }
    // A string that spans lines is quoted as it is, and may then be cut at another place.
    const shape = ({ units, binds }) =>
      JSON.stringify({ units, binds }, (_, value) =>
        typeof value === "string" ? value.split(/\r|\n|…/)[0].slice(0, 100) : value,
      );
    expect(shape(readOutline(`\ufeff${source.replaceAll("\n", "\r\n")}`))).toBe(shape(outline));
  });
  await fuzz(300, property);
});

test("damage to one module leaves the next one whole", async () => {
  const opensNothing = WORDS.filter((word) => !/["`\\/*]/.test(word));
  const plain = SAMPLE.map((source) => source.replaceAll(/\/\/.*|["`\\/]/g, ""));
  const property = fc.property(mutantsOf(plain, opensNothing), (damaged) => {
    fc.pre(!/["`\\/]/.test(damaged));
    const { units } = readOutline(
      `${damaged}\n;;\nendmodule\nmodule last (input a); cell_x u (.a); endmodule`,
    );
    expect(units.at(-1)).toMatchObject({
      name: "last",
      ports: [{ name: "a" }],
      instances: [{ instance: "u" }],
    });
  });
  await fuzz(300, property);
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
  const methods = Object.getOwnPropertyDescriptors(Code.prototype);
  let steps = 0;
  Code.prototype.at = function (index) {
    steps++;
    return methods.at.value.call(this, index);
  };
  try {
    readAll(source);
  } finally {
    Object.defineProperties(Code.prototype, methods);
  }
  return steps;
}

test("the tokenizer looks at each character a few times at most", async () => {
  const property = fc.property(pumpsOf(scraps, WORDS), (pump) => {
    const source = pumped(pump, 200);
    expect(tokenizerSteps(source)).toBeLessThanOrEqual(4 * source.length);
  });
  await fuzz(300, property);
});

test("four times the repeats of any piece cost the readers about four times the steps", async () => {
  const property = fc.property(pumpsOf(sources, WORDS), (pump) => {
    expect(readerSteps(pumped(pump, 400))).toBeLessThanOrEqual(6 * readerSteps(pumped(pump, 100)) + 1000);
  });
  await fuzz(150, property);
});

test("a file of the largest size is read to its end", async () => {
  const property = fc.property(pumpsOf(sources, WORDS), (pump) => {
    const source = pumped(pump);
    expect(withoutHanging(() => readAll(source)).outline.units.length).toBeLessThan(source.length);
  });
  await fuzz(1, property);
});

test("any files that include each other give a hierarchy, or are refused as too complex", async () => {
  const pieces = [...WORDS, '`include "a.v"', '`include "b.vh"', "`define M", "`define M(a) a b (", "`M("];
  const texts = fc.array(soupOf(pieces), { maxLength: 20 }).map((each) => each.join(""));
  const property = fc.property(texts, texts, (body, header) => {
    const project = memorySources({ "a.v": `module top;\n${body}`, "b.vh": header });
    const reply = unlessRefused(["COMPLEXITY_LIMIT_EXCEEDED"], () =>
      wholeHierarchy(project, { root: "top" }),
    );
    expect(reply?.root ?? "top").toBe("top");
  });
  await fuzz(200, property);
});

test("a string that is left open ends before its line's CRLF", () => {
  expect(tokenize('"open\r\na').texts).toEqual(['"open', "a"]);
});

test("instances whose lists are left open are not read again for each one before them", () => {
  const steps = (count) => readerSteps(`module m; ${"a b (.c(".repeat(count)}`);
  expect(steps(400)).toBeLessThan(5 * steps(100));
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
