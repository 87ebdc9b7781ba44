// Search against `git grep`, the hierarchy against slang's parser, and both against ten times the input.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { sha256 } from "../../../shared/base/hash.ts";
import { KiB } from "../../../shared/base/limits.ts";
import { isTestbenchPath } from "../../../shared/rtl/testbenches.ts";
import { timeCall } from "../support/connection.ts";
import { startGateway } from "../support/gateway.ts";
import { compare, milliseconds } from "../support/measure.ts";
import { gitIn, programFrom, run } from "../support/programs.ts";
import { rtlModule, rtlPath, rtlText } from "../support/rtl.ts";

const ROUNDS = { warmUps: 3, rounds: 11 };
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

function writeFiles(folder, files) {
  for (const [path, content] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

async function projectWith(gateway, files) {
  const place = await gateway.newProject(files);
  const { manifestVersion } = await gateway.call("workspace.manifest.get", place);
  return { ...place, manifestVersion };
}

/** The one match is in the last file, so that all of them are scanned. */
async function searcher(gateway, fileCount) {
  const files = times(fileCount, (index) => [rtlPath(index), rtlText(index, 32 * KiB)]).toSorted(([a], [b]) =>
    a < b ? -1 : 1,
  );
  files.at(-1)[1] = `// ready_for_launch\n${files.at(-1)[1]}`;
  const project = await projectWith(gateway, files);
  async function search() {
    const { elapsed, result } = await timeCall(gateway, "sources.search", {
      ...project,
      query: "ready_for_launch",
    });
    assert.deepEqual([result.matches.length, result.scannedFiles], [1, fileCount]);
    return elapsed;
  }
  return { files, search };
}

async function searchRows(gateway, scratch) {
  const [large, small] = [await searcher(gateway, 500), await searcher(gateway, 50)];
  const folder = join(scratch, "grep");
  writeFiles(folder, large.files);
  const git = gitIn(folder);
  for (const command of ["init --quiet", "add -A", "commit --quiet -m Import", "gc --quiet"])
    await git(...command.split(" "));
  const grep = () => milliseconds(() => git("grep", "-F", "ready_for_launch", "HEAD"));
  return [
    {
      name: "search, 500 files of 32 KiB : git grep",
      atMost: 2,
      ...(await compare({ measured: large.search, against: grep }, ROUNDS)),
    },
    {
      name: "search, 500 files : 50",
      atMost: 12,
      ...(await compare({ measured: large.search, against: small.search }, ROUNDS)),
    },
  ];
}

const generatedCore = (fileCount) =>
  times(fileCount, (index) => [rtlPath(index), rtlModule(index, fileCount, 8 * KiB)]);

function filesOf(core) {
  const paths = readdirSync(core, { recursive: true }).filter(
    (path) => /\.s?v$/.test(path) && !isTestbenchPath(path),
  );
  return paths.map((path) => [path, readFileSync(join(core, path))]);
}

async function timeHierarchy(gateway, project) {
  const { elapsed, result } = await timeCall(gateway, "sources.hierarchy", project);
  assert.ok(result.totalNodes > 1);
  return elapsed;
}

async function hierarchyRows(gateway, scratch, core) {
  // A new project has read no file yet.
  const firstOf = (files) => async () => timeHierarchy(gateway, await projectWith(gateway, files));
  const files = core ? filesOf(core) : generatedCore(100);
  const folder = join(scratch, "core");
  writeFiles(folder, files);

  const slang = programFrom("slang-verilog", "slang");
  const includes = [...new Set(files.map(([path]) => dirname(path)))].flatMap((each) => [
    "-I",
    join(core ?? folder, each),
  ]);
  const parse = () => run(folder, slang, ["--parse-only", ...includes, ...files.map(([path]) => path)]);
  await parse();

  const project = await projectWith(gateway, files);
  await timeHierarchy(gateway, project);
  const [path, original] = files.toSorted(([, a], [, b]) => a.length - b.length)[files.length >> 1];
  let content = original.toString();
  async function afterEdit() {
    const write = { ...project, path, fileVersion: sha256(content), content: (content += "// edited\n") };
    project.manifestVersion = (await gateway.call("workspace.files.write", write)).manifestVersion;
    return timeHierarchy(gateway, project);
  }

  const size = Math.round(files.reduce((bytes, [, each]) => bytes + each.length, 0) / KiB);
  const note = `The core is ${core ? basename(core) : "generated (name a real one with --core DIR)"}: ${files.length} files, ${size} KiB.`;
  const first = firstOf(files);
  return [
    {
      name: "first hierarchy : slang --parse-only",
      atMost: 1,
      note,
      ...(await compare({ measured: first, against: () => milliseconds(parse) }, ROUNDS)),
    },
    {
      name: "hierarchy after one edit : first",
      atMost: 0.2,
      ...(await compare({ measured: afterEdit, against: first }, ROUNDS)),
    },
    {
      name: "first hierarchy, 500 files : 50",
      atMost: 12,
      ...(await compare(
        { measured: firstOf(generatedCore(500)), against: firstOf(generatedCore(50)) },
        ROUNDS,
      )),
    },
  ];
}

export default async function sources({ scratch, core }) {
  await using gateway = await startGateway(scratch);
  const rows = [...(await searchRows(gateway, scratch)), ...(await hierarchyRows(gateway, scratch, core))];
  return rows.map((row) => ({ ...row, unit: "ms" }));
}
