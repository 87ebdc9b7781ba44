// Commands and terminals add lines to files on the real runner, in its sandbox, while a tool adds to the same files.
import assert from "node:assert/strict";
import { startRunner } from "../../../cli/runner/runner.ts";
import { findRuntimeSetup } from "../../../cli/runner/runtime/setup.ts";
import { succeeded } from "../../support/http.ts";
import { mayHaveRun, outcomeOf } from "../history.ts";
import { linesOf, openProject, surelyOnce } from "../project.ts";

const SHARED = ["a.txt", "rtl/b.txt"];
/** Only shells add to it, so it shows an input that ran twice even where a conflict has parted the others. */
const RAN = "ran.txt";

export async function openTerminals(site) {
  const { world, history } = site;
  const project = await openProject(
    site,
    Object.fromEntries([...SHARED, RAN].map((path) => [path, "first\n"])),
  );
  const { token } = await world.admin("runners/create", { name: "shells", pool: true });
  const setup = await findRuntimeSetup({ unsandboxed: true });
  const runner = site.resources.adopt(
    startRunner({ url: world.origin, token }, [], () => {}, setup),
    (started) => started.stop(),
  );
  await runner.online;

  /** Lines with their paths: the tool's must stay there, and a shell's may be in a conflict's copy. */
  const [byTool, byShell, refused] = [new Map(), new Map(), new Set()];
  const adding = (line, path) => `echo ${line} >> ${RAN}; echo ${line} >> ${path}`;

  /** Gives the result, if there is one, and notes a line whose input was refused. */
  async function input(name, args, line) {
    const key = crypto.randomUUID();
    await project.attempt(name, args, key);
    const call = history.calls.findLast((each) => each.key === key);
    const { result, refusal } = outcomeOf(call);
    if (refusal && refusal !== "OPERATION_UNCERTAIN" && !call.attempts.some(mayHaveRun)) refused.add(line);
    return result;
  }

  /** A command's end saves all that the folder holds, or names what it could not. */
  async function run(random, typed = []) {
    const [line, path] = [random.word(), random.pick(SHARED)];
    const result = await input("terminals.run", { command: adding(line, path) }, line);
    if (result?.exitCode !== 0) return false;
    const { unsaved } = succeeded(await project.call("workspace.status"));
    const named = [...unsaved, ...(result.unsaved ?? [])].filter(({ reason }) => reason !== "conflict");
    for (const [each, place] of [[line, path], ...typed])
      if (named.some((file) => file.path === place)) site.count("lines named as unsaved");
      else byShell.set(each, place);
    return true;
  }

  /** Ends with a command, which shows that the folder in which it typed is still there. */
  async function type(random) {
    const { terminalId } = await project.attempt("terminals.open", { name: random.word() });
    if (!terminalId) return false;
    const [line, path] = [random.word(), random.pick(SHARED)];
    const written = await input(
      "terminals.write",
      { terminalId, input: `${adding(line, path)}; exit 7\n` },
      line,
    );
    let page = {};
    for (
      let reads = 0;
      reads < 8 && !page.error && page.exitCode === undefined && !refused.has(line);
      reads++
    )
      page = await project.call("terminals.read", { terminalId, cursor: page.nextCursor, waitSeconds: 0.5 });
    await project.change("terminals.close", { terminalId });
    const typed = page.exitCode === 7 ? [[line, path]] : [];
    // An input may run though its reply was lost, and the history does not count that as a write.
    return (await run(random, typed)) && typed.length > 0 && written !== undefined;
  }

  const lifecycle = (kind, operationId) => project.call(`runtime.${kind}`, { operationId });
  const stop = (random) => lifecycle("stop", random.uuid());

  const whileRunning = (action) => async (random) => {
    let status = succeeded(await project.call("runtime.status"));
    if (status.state === "stopped" && status.operationId && random.chance(0.5))
      status = await lifecycle("resume", status.operationId);
    if (status.state !== "running") status = await lifecycle("start", random.uuid());
    return status.state === "running" && action(random);
  };
  const opening = [surelyOnce(whileRunning(type))];
  const others = [
    [12, run],
    [3, type],
    [1, stop],
  ];
  const shell = (random) => (opening.shift() ?? whileRunning(random.weighted(others)))(random);

  async function read() {
    const [tools, shells] = [[...byTool], [...byShell]];
    const texts = await project.texts();
    for (const [path, content] of Object.entries(texts)) {
      const lines = linesOf(content);
      assert.equal(new Set(lines).size, lines.length, `An input ran twice, as ${path} shows.`);
      for (const line of lines) assert(!refused.has(line), `The input ${line} was refused, and ran.`);
    }
    for (const [line, path] of tools)
      assert(linesOf(texts[path]).includes(line), `The tool's line ${line} of ${path} was replaced.`);
    for (const [line, path] of shells) {
      const copies = Object.keys(texts).filter((each) => each.startsWith(path));
      assert(
        copies.some((copy) => linesOf(texts[copy]).includes(line)),
        `The shell's line ${line} of ${path} was lost.`,
      );
    }
    return texts;
  }

  async function tool(random) {
    const [line, path] = [random.word(), random.pick(SHARED)];
    const before = (await read())[path];
    if (await project.replace(path, before, `${before}${line}\n`)) byTool.set(line, path);
  }

  const probe = (random, line = random.word()) =>
    input("terminals.run", { command: adding(line, SHARED[0]) }, line);
  succeeded(await lifecycle("start", crypto.randomUUID()));
  return { actors: [[10, shell], [8, tool], project.protector(probe)], check: read };
}
