// `bondpad test`: runs the targets of a folder or a project. The exit status is the verdict.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { z } from "zod";
import type { RunReport } from "../../shared/tests/report.ts";
import { CliError, errorMessage, isRefusal, ServerError } from "../base/errors.ts";
import { type OutputOptions, print, printable, printJson, say } from "../base/terminal.ts";
import { JobResult, renderJobResult } from "../jobs/result.ts";
import { installMissing } from "../runner/sandbox/programs.ts";
import { runToEnd } from "../tests/follow.ts";
import { junitOf, junitOfError } from "../tests/junit.ts";
import { commandLine, listedTarget, type ListedTarget, renderList, renderRun } from "../tests/render.ts";
import { isPath, openSubject, type Subject, type SubjectOptions } from "../tests/subject.ts";

interface TestOptions extends OutputOptions, SubjectOptions {
  install?: boolean;
  list?: boolean;
  against?: string;
  rerun?: boolean;
  maxCredits?: number;
  junit?: string;
  log?: boolean;
}

const nextCursor = z.string().nullable();
const listPage = z.object({
  targets: z.array(listedTarget),
  warnings: z.array(z.string()).default([]),
  nextCursor,
});
const logPage = z.object({
  lines: z.array(z.object({ text: z.string() })),
  note: z.string().optional(),
  nextCursor,
});

export async function test(words: string[], options: TestOptions): Promise<void> {
  // An earlier run's file must not outlast a run that breaks off.
  saveJunit(options, junitOfError("The run did not end."));
  let subject: Subject | undefined;
  try {
    const [[folder, another], targets] = [words.filter(isPath), words.filter((word) => !isPath(word))];
    if (another !== undefined) throw new CliError("Give one folder: the top of your repository.");
    if (options.install) await installPrograms();
    subject = await openSubject(folder, options);
    say(printable(`${options.list ? "The targets of" : "Testing"} ${subject.description}.`));
    await (options.list ? list : run)(subject, targets, options);
  } catch (error) {
    saveJunit(options, junitOfError(errorMessage(error)));
    if (!isRefusal(error, "NOT_FOUND") || !error.refusal.message.includes("tests.list")) throw error;
    const message = error.refusal.message.replace("tests.list", "--list");
    throw new ServerError({ ...error.refusal, message }, "If you meant a folder, begin its path with ./");
  } finally {
    await subject?.close();
  }
}

async function installPrograms(): Promise<void> {
  const { OPTIONAL_PROGRAMS, PROGRAMS } = await import("../runner/engines/available.ts");
  installMissing([...PROGRAMS, ...OPTIONAL_PROGRAMS]);
}

async function run(subject: Subject, targets: string[], options: TestOptions): Promise<void> {
  const { ref, draft, against, rerun, maxCredits } = options;
  const report = await runToEnd(subject, { targets, ref, draft, against, rerun, maxCredits });
  saveJunit(options, junitOf(report));
  if (options.log) await printLogs(subject, report);
  const logCommand = (target: string, jobId: string) =>
    subject.isFolder
      ? commandLine("test", ...subject.words, target, "--log")
      : commandLine("call", "jobs.log", `jobId=${jobId}`, ...subject.words.slice(0, 2), "--all");
  if (options.json) printJson({ tested: subject.description, ...report });
  else print(renderRun(report, logCommand));
  process.exitCode = report.passed === null ? 2 : Number(!report.passed);
}

async function list(subject: Subject, patterns: string[], { ref, draft, json }: TestOptions): Promise<void> {
  const [found, warnings] = [new Map<string, ListedTarget>(), new Set<string>()];
  for (const match of patterns.length > 0 ? patterns : [undefined]) {
    let cursor: string | undefined;
    do {
      const page = listPage.parse(await subject.call("tests.list", { match, ref, draft, cursor }));
      if (match !== undefined && page.targets.length === 0)
        throw new CliError(printable(`No target matches ${match}. --list alone shows them all.`));
      for (const target of page.targets) found.set(target.name, target);
      for (const warning of page.warnings) warnings.add(warning);
      cursor = page.nextCursor ?? undefined;
    } while (cursor !== undefined);
  }
  if (json) printJson({ targets: [...found.values()], warnings: [...warnings] });
  else print(renderList([...found.values()], [...warnings]));
}

async function printLogs(subject: Subject, { results }: RunReport): Promise<void> {
  for (const { target, jobId } of results) {
    if (jobId === null) continue;
    print(`The log of ${printable(target)}:`);
    try {
      let cursor: string | undefined;
      do {
        const page = logPage.parse(await subject.call("jobs.log", { jobId, cursor }));
        for (const { text } of page.lines) print(text.split("\t").map(printable).join("\t"));
        cursor = page.nextCursor ?? undefined;
        if (cursor === undefined && page.note) print(page.note);
      } while (cursor !== undefined);
    } catch (error) {
      if (!isRefusal(error, "NOT_FOUND")) throw error;
      // A lint has diagnostics in place of a log.
      print(renderJobResult(JobResult.parse(await subject.call("jobs.result", { jobId }))).trimEnd());
    }
    print("");
  }
}

function saveJunit({ junit }: TestOptions, xml: string): void {
  if (junit === undefined) return;
  try {
    mkdirSync(dirname(junit), { recursive: true });
    writeFileSync(junit, xml);
  } catch (error) {
    throw new CliError(`${junit} cannot be written (${errorMessage(error)}). Give --junit another file.`);
  }
}
