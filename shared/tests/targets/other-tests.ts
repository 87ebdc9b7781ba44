// Tests in Python, VHDL and C++. Only their authors know how to start them, so they are listed with that need.
import { forEach, map } from "../../base/pacer.ts";
import { isInside } from "../../base/paths.ts";
import type { FileEntry } from "../../files/files.ts";
import { isTestbench, stemOf } from "../../rtl/testbenches.ts";
import type { Sources } from "../../sources/design-files.ts";
import { narrowed } from "../../sources/testbench.ts";
import { type Candidate, type Driven, folderOf, lastPart, withoutCommand } from "./candidate.ts";
import { cachedReader, captures } from "./file-facts.ts";
import type { MakeTests } from "./make-targets.ts";
import type { Modules } from "./modules.ts";

const readPython = cachedReader((text) => ({
  hasCocotbTests: /^[ \t]*@cocotb\.test\b|\bTestFactory\(/m.test(text),
  hasTests: /^[ \t]*(?:async )?def test|^(?:from|import) (?:unittest|myhdl)\b/m.test(text),
  isVunit: /\bVUnit\.from_argv\(/.test(text),
  /** Whether it starts a simulator itself. */
  isRunner: /\bget_runner\(|\bcocotb_test\b|\bCosimulation\(/.test(text),
  tops: captures(text, /toplevel[ \t]*=[ \t]*["'](\w+)["']/g),
  imports: captures(text, /^(?:from|import)[ \t]+(?:\w*\.){0,9}(\w+)/gm),
}));

/** `folders` hold tests that drive a simulation. */
export function* pythonTests(sources: Sources, files: FileEntry[], made: MakeTests) {
  const all = yield* map(files, (file) => ({ path: file.path, ...readPython(sources, file) }));
  const byStem = Map.groupBy(all, ({ path }) => stemOf(path));
  const nearest = ({ name, by }: Driven) =>
    narrowed(byStem.get(lastPart(name)) ?? [], ({ path }) => isInside(path, folderOf(by)));
  // cocotb also runs the tests that a module imports, and a runner those beside it.
  const run = new Set(made.modules.flatMap(nearest));
  yield* forEach(run, ({ path, imports }) => {
    for (const other of imports.flatMap((name) => nearest({ name, by: path }))) run.add(other);
  });
  const runners = new Set(all.filter(({ isRunner }) => isRunner).map(({ path }) => folderOf(path)));

  const targets = all.flatMap((script) => {
    const { path, hasCocotbTests, hasTests, isRunner, isVunit } = script;
    const isCollected = hasTests && /^test_|_test$/.test(stemOf(path)) && (isRunner || !hasCocotbTests);
    if (run.has(script) || (isCollected && made.runsPytest)) return [];
    const listed = (example: string) => [
      withoutCommand(`python:${stemOf(path)}`, path, "no Makefile that Bondpad starts runs it", example),
    ];
    if (isCollected) return listed(`pytest ${path}`);
    if (isVunit || (isRunner && (hasTests || script.tops.length > 0))) return listed(`python3 ${path}`);
    return hasCocotbTests && !runners.has(folderOf(path)) ? listed(`make MODULE=${stemOf(path)}`) : [];
  });
  const driving = all.filter(({ hasCocotbTests, isRunner }) => hasCocotbTests || isRunner);
  return {
    targets,
    driven: driving.flatMap(({ path, tops }) => tops.map((name) => ({ name, by: path }))),
    folders: new Set(driving.map(({ path }) => folderOf(path))),
  };
}

const readVhdl = cachedReader((source) => {
  const text = source.replaceAll(/--.*/g, "");
  // Each part runs from an entity's name to the next entity, so it holds the architecture too.
  const parts = text.split(/\bentity\s+(\w+)\s+is\b/i);
  return parts.flatMap((name, index) => {
    const body = parts[index + 1] ?? "";
    if (index % 2 === 0 || /\bport\b/i.test(body.split(/\bend\b/i, 1)[0] ?? "")) return [];
    return [{ name, drives: /\bport\s+map\b/i.test(body) && /\b(?:wait|after)\b/i.test(body) }];
  });
});

export function vhdlTests(sources: Sources, file: FileEntry, driven: Driven[]): Candidate[] {
  const { path } = file;
  return readVhdl(sources, file)
    .filter(({ name, drives }) => drives || isTestbench({ name, path }))
    .filter(({ name }) => !driven.some((top) => top.name.toLowerCase() === name.toLowerCase()))
    .map(({ name }) => {
      const example = `ghdl -i --std=08 $(find . -name '*.vhd*') && ghdl -m --std=08 ${name} && ghdl -r --std=08 ${name}`;
      return { ...withoutCommand(name, path, "it is VHDL", example), top: name };
    });
}

/** Quartus gives its Verilog testbenches an extension that no job reads. */
export const quartusTest = ({ path }: FileEntry): Candidate =>
  withoutCommand(stemOf(path), path, "a job reads no .vt file", `iverilog -y . ${path} && vvp a.out`);

const readCpp = cachedReader((text) => ({
  models: captures(text, /^[ \t]*#[ \t]*include[ \t]*["<](?:[\w./]*\/)?V(\w+)\.h[">]/gm),
  hasMain: /\b(?:sc_)?main[ \t]*\(/.test(text),
}));

/** The C++ programs that drive a model which Verilator builds. */
export function* harnessTests(sources: Sources, files: FileEntry[], modules: Modules) {
  const found = yield* map(files, (file) => {
    const { models, hasMain } = readCpp(sources, file);
    const units = models.flatMap((name) => modules.nearest(name, file.path));
    const top = units.find((unit) => !modules.runsAlone(unit));
    return top ? [{ name: top.name, by: file.path, hasMain }] : [];
  });
  const driven = found.flat();
  const targets = [...Map.groupBy(driven, ({ name }) => name).values()]
    .flatMap((parts) => narrowed(parts, ({ hasMain }) => hasMain))
    .map(({ name, by }): Candidate => {
      const example = `make -C ${folderOf(by) || "."}`;
      return { ...withoutCommand(`cpp:${stemOf(by)}`, by, "it is a C++ harness", example), top: name };
    });
  return { targets, driven };
}
