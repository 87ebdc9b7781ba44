import { expect, test } from "vitest";
import { complete } from "../../shared/base/pacer.ts";
import { attributesFrom } from "../../shared/git/merge/attributes.ts";
import { seeded } from "../corpus/merges/history.ts";
import { newCheckout } from "../support/git.ts";

const PATTERNS =
  String.raw`* *.v ?.v ??.v /a.v a.v m m/ m/* m/** **/n/* m/**/a.v n/a.v [a-c].v [!a].v [[:alpha:]].v
  é.v "\303\251.v" \#.v #.v !a.v \!a.v "a.v "a.v" A.V [attr]made [attr]made [attr]inner [attr]binary`
    .split(/\s+/)
    .concat('"s p.v"', "s\\ p.v", "  a.v");
const SETTINGS =
  `binary -binary !binary made made inner made=x merge -merge !merge merge=union merge= -merge=x diff -diff
  bad@name --merge conflict-marker-size=9 text`.split(/\s+/);
const NAMES = ["a.v", "b.v", "é.v", "#.v", "!a.v", "s p.v", "m.v"];
const PATHS = ["", "m/", "m/n/", "n/"].flatMap((folder) => NAMES.map((name) => folder + name));
const WORDS = new Map([
  [true, "set"],
  [false, "unset"],
  [undefined, "unspecified"],
]);

test("seeded attributes are read as `git check-attr` reads them", () => {
  const real = newCheckout();
  for (let seed = 0; seed < 60 * Number(process.env.FUZZ_SCALE ?? 1); seed++) {
    const { below, pick } = seeded(seed);
    const some = (most, make) => Array.from({ length: 1 + below(most) }, make);
    const line = () => [pick(PATTERNS), ...some(3, () => pick(SETTINGS))].join(pick([" ", "\t"]));
    const text = () => pick(["", "", "\ufeff"]) + some(12, line).join(pick(["\n", "\r\n"]));
    const files = { ".gitattributes": text(), "m/.gitattributes": text() };
    real.write(files);
    const attributes = attributesFrom((path) => files[path] && Buffer.from(files[path]));
    const actual = PATHS.flatMap((path) =>
      Object.entries(complete(attributes(path))).map(
        ([name, state]) => `${path}: ${name}: ${WORDS.get(state) ?? state}`,
      ),
    );
    const asked = ["-c", "core.quotePath=false", "check-attr", "merge", "diff", "conflict-marker-size"];
    expect({ files, states: actual }).toEqual({
      files,
      states: real.git(...asked, "--", ...PATHS).split("\n"),
    });
  }
});
