// Plants faults in a design's own signals, at seeded places that no parameter or macro can switch off.
import { createHash } from "node:crypto";
import { Lines } from "../../../shared/base/lines.ts";
import { Code } from "../../../shared/rtl/code.ts";
import { tokenize } from "../../../shared/rtl/tokenize.ts";

const OPENS = /^(?:begin|generate|case[xz]?|function|task|`ifn?def)$/;
const CLOSES = /^(?:end|endgenerate|endcase|endfunction|endtask|`endif)$/;

/**
 * Each gives the text that replaces `site.from` to `site.to`, the line to add before `endmodule`, and the
 * warning that each of the two should get.
 */
const FAULTS = {
  "second assign": {
    needs: "assign",
    plant: ({ name, value }) => ({
      added: `assign ${name} = ${value};`,
      atSite: "multiple-drivers",
      atAdded: "multiple-drivers",
    }),
  },
  "second always": {
    needs: "register",
    plant: ({ name, clock }) => ({
      added: `always @(posedge ${clock}) ${name} <= ${name};`,
      atAdded: "multiple-drivers",
    }),
  },
  latch: {
    needs: "assign",
    plant: ({ name, value, clock }) => ({
      replaced: `reg [$bits(${name})-1:0] held; assign ${name} = held;`,
      added: `always @* if (${clock}) held = ${value};`,
      atAdded: "latch",
    }),
  },
  loop: {
    needs: "assign",
    plant: ({ name, value }) => ({
      replaced: `wire fed_back; assign ${name} = (${value}) ^ fed_back;`,
      added: `assign fed_back = ^${name};`,
      atSite: "combinational-loop",
      atAdded: "combinational-loop",
    }),
  },
};

/** One fault of each kind, each in another file. Gives the new files, and the warnings to expect. */
export function plant(files, modules, seed) {
  const rank = ({ path, from }) => createHash("sha256").update(`${seed} ${path} ${from}`).digest("hex");
  const sites = [...files]
    .flatMap(([path, bytes]) => sitesIn(path, Buffer.from(bytes).toString("latin1"), modules))
    .map((site) => ({ ...site, rank: rank(site) }))
    .toSorted((a, b) => a.rank.localeCompare(b.rank));
  const planted = new Map(files);
  const faults = Object.entries(FAULTS).map(([kind, fault]) => {
    const site = sites.find(
      (each) => each.kind === fault.needs && planted.get(each.path) === files.get(each.path),
    );
    if (!site) throw new Error(`The design has no place left for a ${kind}.`);
    const { path, text, from, to, end } = site;
    const old = text.slice(from, to);
    const { replaced, added, atSite, atAdded } = fault.plant(site);
    const middle = replaced === undefined ? old : replaced + old.replaceAll(/[^\n]/g, "");
    const before = `${text.slice(0, from)}${middle}${text.slice(to, end)}\n`;
    planted.set(path, Buffer.from(`${before}${added}\n${text.slice(end)}`, "latin1"));
    const expected = [
      { code: atSite, path, line: new Lines(text).numberAt(site.nameAt) },
      { code: atAdded, path, line: before.split("\n").length },
    ];
    return { kind, signal: site.name, expected: expected.filter(({ code }) => code) };
  });
  return { files: planted, faults };
}

function sitesIn(path, text, modules) {
  const code = new Code(
    tokenize(text.replaceAll(/translate_off[^]*?translate_on/g, (off) => off.replaceAll(/\S/g, " "))),
  );
  const sites = [];
  let module;
  let [depth, isClocked] = [0, false];
  for (let at = 0; at < code.length; at++) {
    const [before, word, next] = [code.at(at - 1), code.at(at), code.at(at + 1)];
    if (word === "module") [module, depth] = [{ name: next, vectors: new Set(), sites: [] }, 0];
    if (!module) continue;
    if (word === "endmodule" && modules.includes(module.name) && module.clock)
      sites.push(
        ...module.sites.map((site) => ({ ...site, path, text, clock: module.clock, end: code.offset(at) })),
      );
    const startsItem = depth === 0 && /^(?:;|end|endgenerate)$/.test(before);
    if (depth === 0 && /^(?:always\w*|generate|initial|assign|`ifn?def|function|task)$/.test(word))
      isClocked = startsItem && word.startsWith("always") && code.at(at + 3) === "posedge";
    if (isClocked && word === "posedge" && before === "(")
      module.clock ??= code.at(at + 2) === "[" ? undefined : next;
    if (OPENS.test(word)) depth++;
    if (CLOSES.test(word)) depth--;
    if (depth === 0 && /^(?:\]|wire|reg|logic|output)$/.test(before) && /^[,;)=]$/.test(next))
      module.vectors.add(word);

    if (startsItem && word === "assign" && module.vectors.has(next) && code.at(at + 2) === "=") {
      const { to } = code.statement(at + 1);
      const words = Array.from({ length: to - at - 3 }, (_, index) => at + 3 + index);
      const value = words.map(
        (index) =>
          (code.offset(index) > code.offset(index - 1) + code.at(index - 1).length ? " " : "") +
          code.at(index),
      );
      if (!words.some((index) => /^`(?:if|el|end)/.test(code.at(index))))
        module.sites.push({
          kind: "assign",
          name: next,
          nameAt: code.offset(at + 1),
          value: value.join(""),
          from: code.offset(at),
          to: code.offset(to) + 1,
        });
    }
    const isWrite = next === "<" && code.at(at + 2) === "=" && /^(?:[;)]|begin|else)$/.test(before);
    if (isClocked && depth <= 2 && isWrite && module.vectors.has(word) && !isConditional(code, at))
      module.sites.push({
        kind: "register",
        name: word,
        nameAt: code.offset(at),
        from: code.offset(at),
        to: code.offset(at),
      });
  }
  return sites;
}

/** Whether an `ifdef stands between a statement and the start of its block. */
function isConditional(code, at) {
  for (let index = at; index > 0 && !code.at(index).startsWith("always"); index--)
    if (/^`(?:if|el)/.test(code.at(index))) return true;
  return false;
}
