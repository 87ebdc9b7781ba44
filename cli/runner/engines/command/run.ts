// One command job: its sandbox, its run, and what it leaves.
import { randomUUID } from "node:crypto";
import { clip, counted } from "../../../../shared/base/text.ts";
import { MAX_FAILED_CASES } from "../../../../shared/jobs/kinds/command.ts";
import type { Skip } from "../../../../shared/jobs/protocol/plan.ts";
import { skipping, someOf } from "../../../../shared/jobs/protocol/skipped.ts";
import { Sandbox, type SandboxEntry, type Setup } from "../../sandbox/sandbox.ts";
import { pythonEnvironment } from "../../sandbox/tool-folders.ts";
import { type EngineResultOf, type Job, unfinished } from "../common/engine.ts";
import { LineSplitter } from "../common/line-splitter.ts";
import { patternRefusal } from "../simulators/refusal.ts";
import { verilatorEnvironment } from "../verilator/programs.ts";
import { CommandLog } from "./command-log.ts";
import { copyOf, type PlannedCommand, PROJECT, START } from "./copy.ts";
import { filedFailure } from "./filed-failures.ts";
import type { TestCase } from "./junit.ts";
import { watchReads } from "./made-files.ts";
import { keepFiles, readResults, writtenFiles } from "./outputs.ts";
import { namedSubmodules } from "./submodules.ts";
import { decide, type Evidence } from "./verdict.ts";

/**
 * Arguments: a mark, the command's line, and its variables. The processes that a command starts inherit the mark.
 * Those that outlast it by a second are ended, and a last line names them and tells if the disk is full.
 */
const SUPERVISOR = String.raw`
mark=$1 line=$2
shift 2
env "$@" BONDPAD_JOB="$mark" bash -c "$line"
status=$?
exec 2>/dev/null
marked() { grep -lxzF "BONDPAD_JOB=$mark" /proc/[0-9]*/environ | cut -d/ -f3; }
for _ in {1..10}; do
  left=$(marked)
  # A process shows no variables in the middle of an exec, so it gets another look.
  [ -z "$left$(grep -Lz '' /proc/[0-9]*/environ)$(marked)" ] && break
  sleep 0.1
done
names=$(for pid in $left; do cat "/proc/$pid/comm"; kill -KILL "$pid"; done)
echo "$mark" "$(stat -f -c %a "$HOME")" $names
exit $status
`;

export async function runCommand(
  job: Job,
  signal: AbortSignal,
  setup: Setup,
): Promise<EngineResultOf<"command">> {
  const { plan } = job;
  const { command } = plan;
  if (!command) throw new TypeError("The gateway sent a command job with no command");
  const refusal = patternRefusal(plan) ?? whyNotRunnable(job, command);
  if (refusal) return { ...unfinished(refusal), refused: true };

  const { entries, stale, made } = copyOf(job, command);
  const sandbox = await Sandbox.open({ ...setup, forCommand: true }, [...entries, ...home(setup)], signal);
  try {
    const readAsCommitted = await watchReads(sandbox, PROJECT, made, `../${START}`);
    const ran = await supervise(sandbox, job, command, setup);
    const notRemade = ran.ending === 0 ? await readAsCommitted() : [];
    const wantsFiles = command.results !== undefined || command.artifacts.length > 0;
    const written = wantsFiles ? await writtenFiles(sandbox) : [];
    const results =
      command.results === undefined ? undefined : await readResults(sandbox, written, command.results);
    if (results?.problem && results.cases.length === 0 && stale.length > 0)
      results.problem += ` (what was committed does not count: ${someOf(stale)})`;
    const kept = await keepFiles(sandbox, written, command.artifacts);
    const submodules = namedSubmodules(job, command);
    const evidence: Evidence = { ...ran, plan, limits: sandbox.limits, results, submodules, notRemade };
    if (!results && decide(evidence).passed) evidence.filedFailure = await filedFailure(sandbox, job);
    const decision = decide(evidence);
    const { log } = ran.output;
    return {
      ...decision,
      completed: true,
      summary: clip(decision.summary, 1500),
      diagnostics: [],
      skipped: [...(decision.passed ? unjudged(evidence) : []), ...kept.skipped],
      ...(results?.cases.length && { cases: reportOf(results.cases) }),
      logEnd: log.end,
      ...log.failure(decision.passed),
      artifacts: [...log.artifacts, ...kept.artifacts],
    };
  } finally {
    await sandbox.close();
  }
}

function whyNotRunnable(
  { files }: Job,
  { line, cwd, links, submodules }: PlannedCommand,
): string | undefined {
  if (line.includes("\0")) return "The command holds a NUL character.";
  const isUnder = (path: string) => `${cwd}/`.startsWith(`${path}/`);
  if (cwd === "" || links.some(isUnder) || files.keys().some((path) => path.startsWith(`${cwd}/`)))
    return undefined;
  return submodules.some(isUnder)
    ? `The command's folder ${clip(cwd, 200)} is in a submodule, whose files the project lacks. Add them as ordinary files.`
    : `The job has no file in ${clip(cwd, 200)}, where the command is to start. Check the target's cwd and exclude.`;
}

/** Many Makefiles overwrite PYTHONPATH, so the tools' packages are also listed where each Python 3 looks for a user's own. */
function home({ toolFolders }: Setup): SandboxEntry[] {
  const packages = toolFolders?.packages ?? [];
  const bytes = Buffer.from(packages.join("\n"));
  const lists = Array.from({ length: packages.length > 0 ? 20 : 0 }, (_, index) => ({
    path: `home/.local/lib/python3.${index + 6}/site-packages/tools.pth`,
    bytes,
  }));
  return [{ path: "home" }, { path: "tmp" }, ...lists];
}

async function supervise(sandbox: Sandbox, job: Job, { line, cwd }: PlannedCommand, { toolFolders }: Setup) {
  const variables = Object.entries({
    HOME: `${sandbox.root}/home`,
    TMPDIR: `${sandbox.root}/tmp`,
    USER: "bondpad",
    LC_ALL: "C.UTF-8",
    TERM: "dumb",
    PYTHONUTF8: "1",
    // The log then keeps its order, and the last lines of a script that has to be killed.
    PYTHONUNBUFFERED: "1",
    ...pythonEnvironment(toolFolders),
    ...verilatorEnvironment(toolFolders?.folders),
  }).map(([name, value]) => `${name}=${value}`);
  const mark = randomUUID();
  const output = new CommandLog(job, sandbox.root);
  let [freeBlocks, ...leftBehind]: string[] = [];
  const lines = new LineSplitter((text) => {
    // The command can print the mark too, but only after the variable's name.
    const at = text.indexOf(`${mark} `);
    if (at < 0 || text.includes(`=${mark}`)) return output.read(text);
    if (at > 0) output.read(text.slice(0, at));
    [, freeBlocks, ...leftBehind] = text.slice(at).split(" ");
  });
  const ending = await sandbox.run(["bash", "-c", SUPERVISOR, "bondpad", mark, line, ...variables], {
    folder: `${PROJECT}/${cwd}`,
    seconds: job.plan.timeoutSeconds,
    onOutput: (chunk) => lines.write(chunk),
  });
  lines.end();
  return { ending, output, isDiskFull: freeBlocks === "0", leftBehind: [...new Set(leftBehind)] };
}

function reportOf(cases: TestCase[]) {
  const { failed = [], skipped = [] } = Object.groupBy(cases, ({ outcome }) => outcome);
  const failures = failed
    .slice(0, MAX_FAILED_CASES)
    .map(({ name, message }) => ({ name: clip(name, 199), message: clip(message, 299) }));
  return { total: cases.length, failed: failed.length, skipped: skipped.length, failures };
}

/** What a pass does not cover. */
function unjudged({ plan, output, results, notRemade = [] }: Evidence): Skip[] {
  const names = (results?.cases ?? []).filter(({ outcome }) => outcome === "skipped").map(({ name }) => name);
  const remark = plan.failPattern === undefined ? output.cocotb.remarks.failure : undefined;
  return [
    names.length > 0 &&
      skipping(counted(names.length, "test case"), `The JUnit results mark ${someOf(names)} as skipped.`),
    notRemade.length > 0 &&
      skipping(
        `making ${someOf(notRemade)} again`,
        "A Makefile has a rule for it, and the command used the committed file, which may be older than its sources. To have it made, list it in the target's exclude.",
      ),
    remark !== undefined &&
      skipping(
        "a line that may report a failure",
        `cocotb passed the test that logged ${remark}. If that is a failure, assert it, or set the target's failPattern.`,
      ),
  ].filter((skip) => skip !== false);
}
