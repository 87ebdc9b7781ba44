import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { SECOND } from "../../shared/base/limits.ts";
import { KIND_NAMES } from "../../shared/jobs/kinds/index.ts";
import { CliError } from "../base/errors.ts";
import { type OutputOptions, print, printable, printJson, table } from "../base/terminal.ts";
import { type Check, checkDeployment } from "../client/check-deployment.ts";
import { ENGINES, OPTIONAL_PROGRAMS, PROGRAMS } from "../runner/engines/available.ts";
import {
  BUBBLEWRAP,
  findProgram,
  findSandbox,
  installMissing,
  missingProgram,
} from "../runner/sandbox/programs.ts";

/** A Python program can take seconds to start on a busy machine. */
const PROGRAM_TIMEOUT = 20 * SECOND;

/** Says what this machine has and lacks. A lack is no failure: much of Bondpad needs none of it. */
export async function doctor(options: OutputOptions & { install?: boolean | string }): Promise<void> {
  if (options.install) installMissing([...PROGRAMS, ...extrasNamed(options.install)]);
  const found = await Promise.all([
    Promise.resolve({ name: "Node", ok: true, detail: `${process.versions.node} (${process.execPath})` }),
    checkSandbox(),
    ...[...PROGRAMS, ...OPTIONAL_PROGRAMS].map((program) =>
      checkProgram(program.what, program.find(), missingProgram(program).advice, program.versionFlag),
    ),
    checkProgram("nsenter", findProgram("nsenter"), "Run `sudo apt-get install util-linux`."),
    checkProgram("Git", findProgram("git"), "Run `sudo apt-get install git`."),
    checkDeployment(),
  ]);
  const checks = found.flat();
  if (options.json) return printJson({ checks });
  print(table(checks.map(({ name, ok, detail }) => [ok ? "ok" : "missing", name, printable(detail)])));
  print(["", ...KIND_NAMES.map(needsOf), "Terminals need the sandbox and nsenter."].join("\n"));
}

function extrasNamed(name: string | true) {
  const extras = OPTIONAL_PROGRAMS.filter(({ conda }) => conda === name);
  if (name === true || extras.length > 0) return extras;
  const known = OPTIONAL_PROGRAMS.map(({ conda }) => conda).join(" or ");
  throw new CliError(`--install takes ${known}, or nothing. Give a runner other tools with --tools.`);
}

function needsOf(kind: string): string {
  const engines = ENGINES.filter(({ runs }) => kind in runs);
  if (engines.some(({ usesAllPrograms }) => usesAllPrograms))
    return `${kind} needs the sandbox, and whatever it runs, such as cocotb.`;
  const programs = engines.map(({ needs }) => needs[0]?.what);
  return `${kind} needs ${programs.includes(undefined) ? "only Node" : `the sandbox, and ${programs.join(" or ")}`}.`;
}

async function checkSandbox(): Promise<Check> {
  const name = "Sandbox (bubblewrap)";
  const sandbox = await findSandbox();
  if ("advice" in sandbox) return { name, ok: false, detail: sandbox.advice };
  const check = await checkProgram(name, sandbox.program, missingProgram(BUBBLEWRAP).advice);
  if (process.getuid?.() !== 0 || sandbox.dropsRoot) return check;
  return {
    ...check,
    detail: `${check.detail}. As root here, it cannot limit a job's processes: use another user.`,
  };
}

async function checkProgram(name: string, path: string | undefined, advice: string, flag = "--version") {
  if (!path) return { name, ok: false, detail: advice };
  try {
    const { stdout } = await promisify(execFile)(path, [flag], { timeout: PROGRAM_TIMEOUT });
    return { name, ok: true, detail: `${/\d+(?:\.\d+)+/.exec(stdout)?.[0] ?? "found"} (${path})` };
  } catch {
    return { name, ok: false, detail: `${path} does not run. Remove it. ${advice}` };
  }
}
