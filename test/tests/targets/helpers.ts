import { complete } from "../../../shared/base/pacer.ts";
import { findTargets } from "../../../shared/tests/targets/find.ts";
import { memorySources } from "../../jobs/memory-sources.ts";

export const design = (name, body = "") => `module ${name}(input clk);\n${body}\nendmodule\n`;

export const bench = (name, child, body = "") =>
  `module ${name};\nreg clk;\n${child} dut(.clk(clk));\n${body}\ninitial begin #1 $display("PASS"); $finish; end\nendmodule\n`;

export const find = (files, rtl = {}) => complete(findTargets(memorySources(files, rtl)));

export const targetsOf = (files, rtl = {}) =>
  Object.fromEntries(find(files, rtl).targets.map((target) => [target.name, target]));

export const namesOf = (files, rtl = {}) => find(files, rtl).targets.map(({ name }) => name);
