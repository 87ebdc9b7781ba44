import { Command, InvalidArgumentError, Option } from "commander";
import { VERSION } from "../shared/base/version.ts";
import type { OptionName } from "../shared/jobs/kinds/options.ts";
import { reportFailure } from "./base/errors.ts";

const NO_HISTORY = "send only the files of a Git checkout, not its commits";
const TOOLS = "a read-only folder of programs or Python packages for commands; may be repeated";

const program = new Command("bondpad")
  .description("A gateway that lets AI assistants and scripts work on RTL projects.")
  .version(VERSION)
  .option("--json", "print the result as one line of JSON")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("Add --help to see how this command is used.")
  // A command gets its parents' options, such as --json, along with its own.
  .hook("preAction", (_, command) => {
    for (const [name, value] of Object.entries(command.optsWithGlobals()))
      command.setOptionValue(name, value);
  });

program
  .command("test")
  .description("run a repository's tests; exits with 0 if they pass, 1 if not, and 2 without a verdict")
  .usage("[options] [folder] [target...]")
  .argument(
    "[target...]",
    "names or globs (default: all); one that begins with / or ./ is the folder (default: .)",
  )
  .option("--project <slug>", "test this project on the server, in place of a folder")
  .addOption(
    new Option("--list", "show the targets and what they need, and run nothing").conflicts([
      "junit",
      "log",
      "against",
      "rerun",
    ]),
  )
  .option("--ref <name>", "a branch, tag or commit to test in place of the current files")
  .option("--draft <name>", "a draft of the project to test in place of its saved files")
  .option("--against <name>", "also show each target's outcome at this branch, tag or commit")
  .option("--rerun", "run the targets that have not changed, too")
  .option("--max-credits <count>", "run nothing if it would cost more", parseCredits)
  .option("--junit <file>", "also write the results as JUnit XML")
  .addOption(new Option("--log", "print the targets' logs before the table").conflicts("json"))
  .option(
    "--slots <count>",
    "how many of a folder's targets to run at once (default: one for each core, up to 4)",
    parseCount,
  )
  .option("--tools <dir>", TOOLS, collect)
  .addOption(
    new Option(
      "--install",
      "first fetch the simulators, cocotb and the sandbox, where they are missing",
    ).conflicts("project"),
  )
  .option("--unsandboxed", "test a folder even where there is no sandbox, with all of your account's rights")
  // Scripts that pass it to `sim` can pass it here, where nothing is asked.
  .addOption(new Option("-y, --yes").hideHelp())
  .action(lazy(async () => (await import("./commands/test.ts")).test));

withRunnerOptions(program.command("serve"))
  .description("run Bondpad on this machine")
  .argument("[dir]", "a folder to push once the server is up")
  .option("--port <number>", "the port to listen on; 0 picks a free one", parsePort, 8787)
  .option("--data <folder>", "where projects and tokens are kept (default: ~/.local/share/bondpad)")
  .option("--host <address>", "the address to listen on (default: 127.0.0.1)")
  .option("--public-url <url>", "the origin at which others reach this server", parseOrigin)
  .option("--trust-proxy <addresses>", "the reverse proxies whose X-Forwarded-For is believed, with commas")
  .option("--quiet", "print no token or sign-in link, as for a service whose output is logged")
  .option("--project <slug>", "the project to push the folder into")
  .option("--no-history", NO_HISTORY)
  .option("--approve-new-tools", "allow the tools that an upgrade added, and give them to the printed token")
  .option("--organization <id>", "serve this organization from now on, such as one that was restored here")
  .option("--rotate-secret", "replace the data folder's deployment secret")
  .option("--no-runner", "start no runner for jobs")
  .action(lazy(async () => (await import("./commands/serve.ts")).serve));

program
  .command("push")
  .description("save a folder's changes into a project, with its history if it is a Git checkout")
  .argument("<dir>", "the folder")
  .option("--project <slug>", "the project, created if new (default: the last one, else the folder's name)")
  .option("--force", "where both sides changed a file, keep the folder's")
  .option("--draft <name>", "save the files into this draft, created if new, and send no history")
  .option("--no-history", NO_HISTORY)
  .action(lazy(async () => (await import("./commands/push.ts")).push));

program
  .command("pull")
  .description("bring a project's changes into a folder")
  .argument("<dir>", "the folder, created if new")
  .option("--project <slug>", "the project (default: the last one, else the folder's name)")
  .option("--force", "where both sides changed a file, keep the project's")
  .action(lazy(async () => (await import("./commands/pull.ts")).pull));

program
  .command("call")
  .description("call one tool over MCP, or list the tools")
  .argument("[tool]", "its name, as workspace.files.read or workspace_files_read")
  .argument("[key=value...]", "its arguments")
  .option("--project <slug>", "the project (default: the local server's)")
  .option("--all", "follow cursors and offsets to the end, and join the pages")
  .option("--stdin <key>", "take this argument's value from standard input")
  .option("--stdin-json", "take a JSON object of arguments from standard input")
  .action(lazy(async () => (await import("./commands/call.ts")).call));

withRunnerOptions(program.command("runner"))
  .description("run a server's jobs on this machine, with the token in BONDPAD_RUNNER_TOKEN")
  .action(lazy(async () => (await import("./commands/runner.ts")).runner));

program
  .command("mcp")
  .description("serve MCP over stdio on a folder, with no server or account")
  .argument("[dir]", "the folder", ".")
  .option("--allow <names>", "what to allow besides reading: write, execute or tools, with commas", collect)
  .option("--policy <file>", "a JSON file outside the folder, with lists to allow and deny")
  .option("--unsandboxed", "run simulations without a sandbox, with all of your account's rights")
  .option("--tools <dir>", TOOLS, collect)
  .action(lazy(async () => (await import("./commands/mcp.ts")).mcp));

program
  .command("doctor")
  .description("show what this machine lacks for jobs, and how to get it")
  .option("--install [extra]", "fetch what is missing from conda-forge, with micromamba; the extra is cocotb")
  .action(lazy(async () => (await import("./commands/doctor.ts")).doctor));

program
  .command("login")
  .description("sign in to a server in the browser, for push, pull and call")
  .argument("[url]", "the server (default: the one that other commands would use)")
  .option("--no-browser", "only print the address to open")
  .option("--timeout <seconds>", "how long to wait for the browser", parseSeconds, 300)
  .action(lazy(async () => (await import("./commands/login.ts")).login));

program
  .command("logout")
  .description("revoke the saved login, and forget it")
  .action(lazy(async () => (await import("./commands/login.ts")).logout));

const adminCommand = program
  .command("admin")
  .description("run an administrative operation, or list them")
  .argument("[words...]", "the operation and its arguments, as: tokens create name=ci profile=read")
  .option("--all", "follow cursors to the end, and join the pages")
  .action(lazy(async () => (await import("./commands/admin.ts")).admin));

adminCommand
  .command("backup")
  .description("write an organization, whole, to a file; needs the deployment secret")
  .argument("<file>", "the file to write")
  .option("--organization <id>", "the organization (default: the local server's, or the only one)")
  .option("--force", "replace the file if it exists")
  .action(lazy(async () => (await import("./commands/backup.ts")).backup));

adminCommand
  .command("restore")
  .description("bring an organization back from a backup; needs the deployment secret")
  .argument("<file>", "the backup")
  .option("--replace", "go ahead if the deployment has that organization, and lose what changed since")
  .option("--dry-run", "verify the file and say what would happen, but change nothing")
  .action(lazy(async () => (await import("./commands/restore.ts")).restore));

program
  .command("supervise-workerd", { hidden: true })
  .action(lazy(async () => (await import("./server/supervisor.ts")).superviseWorkerd));

/** Imports a command's module only when it runs, so that no command waits for another's code to load. */
function lazy<Args extends unknown[]>(load: () => Promise<(...args: Args) => unknown>) {
  return async (...args: Args) => {
    const action = await load();
    await action(...args);
  };
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) {
    throw new InvalidArgumentError("Give a number from 0 to 65535.");
  }
  return Number(text);
}

function parseCredits(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("Give a whole number, from 0 on.");
  return Number(text);
}

function parseSeconds(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > 3600)
    throw new InvalidArgumentError("Give a number from 1 to 3600.");
  return Number(text);
}

function parseOrigin(text: string): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol) || url.href !== `${url.origin}/`) {
    throw new InvalidArgumentError("Give an origin without a path, as in https://bondpad.example.com.");
  }
  return url.origin;
}

// A reader such as `head` may close the pipe early, which is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

// The job kinds take a while to load, so the other commands start without them.
const isKnown = program.commands.some((command) => command.name() === process.argv[2]);
const jobKinds = isKnown ? [] : (await import("../shared/jobs/kinds/index.ts")).DESIGN_KINDS;
for (const { name: kind, command, sources, options = [] } of jobKinds) {
  const job = program
    .command(command.name)
    .description(
      `${command.description} as it is saved; exits with 0 if it passes, 1 if not, and 2 without a verdict`,
    )
    .argument("[top]", "the top module (default: from the rtl settings, else found)")
    .option("--project <slug>", "the project (default: the local server's)")
    .option("--ref <name>", "a branch, tag or commit to take in place of the saved files")
    .option("--draft <name>", "a draft to take in place of the saved files")
    .option("--engine <name>", "the offer to take (default: the first)")
    .option("-y, --yes", "accept the cost and the policy without asking")
    .option("-D, --define <name=value>", "a macro", collect)
    .option("-P, --parameter <name=value>", "a parameter of the top module", collect)
    .option("--plusarg <text>", "an argument for the simulation", collect)
    .option("--path <path>", "a file or folder whose modules win over others of the same name", collect)
    .option("--out <folder>", "where to save the log, waveform or netlist")
    .action(lazy(async () => (await import("./commands/job.ts")).job.bind(null, kind)));
  for (const name of options) job.addOption(kindOption(name));
  if (sources === "all" || !sources.simulates) continue;
  job
    .option("--no-dump", "record no waveform")
    .option(
      "--dump-scope <name>",
      "record this instance, such as tb.dut, in place of the testbench's dump",
      collect,
    )
    .option("--dump-from <time>", "record from this time on, such as 231us")
    .option("--dump-to <time>", "record up to this time");
}

try {
  await program.parseAsync();
} catch (error) {
  reportFailure(error, program.opts());
  process.exitCode = 1;
}

function kindOption(name: OptionName): Option {
  const options = {
    against: new Option(
      "--against <name>",
      "the branch, tag or commit to compare with; in a draft, its base",
    ),
    depth: new Option("--depth <steps>", "how many steps to search").argParser(parseCount),
    coverage: new Option("--coverage", "also measure which lines run"),
    device: new Option("--device <family>", "ice40, ecp5 or xilinx"),
  };
  return options[name];
}

function withRunnerOptions(command: Command): Command {
  return command
    .optionsGroup("Runner options:")
    .option(
      "--unsandboxed",
      "run simulations and shells without a sandbox, with all of your account's rights",
    )
    .option(
      "--slots <count>",
      "how many jobs to run at once (default: one for each core, up to 4)",
      parseCount,
    )
    .option("--tools <dir>", TOOLS, collect)
    .option("--shell <command>", "an open terminal's program (default: bash --norc)")
    .option("--allow-network", "let shells reach all that this machine can")
    .option("--runtimes <count>", "how many runtimes to hold at once (default: 8)", parseCount)
    .option("--disk-mib <size>", "a runtime's folder, which is in memory (default: 2048)", parseCount)
    .option("--processes <count>", "a runtime's processes (default: 128)", parseCount)
    .option("--output-mib <size>", "one command's output (default: 256)", parseCount)
    .optionsGroup("Options:");
}

function parseCount(text: string): number {
  if (!/^[1-9]\d{0,6}$/.test(text)) throw new InvalidArgumentError("Give a whole number, from 1 on.");
  return Number(text);
}
