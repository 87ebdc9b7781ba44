import { Command, InvalidArgumentError } from "commander";
import { VERSION } from "../shared/base/version.ts";
import { reportFailure } from "./base/errors.ts";

const NO_HISTORY = "send only the files of a Git checkout, not its commits";

// Each action imports its own module, so that no command waits for another's code to load.
const program = new Command("bondpad")
  .description("A gateway that lets AI assistants and scripts work on RTL projects.")
  .version(VERSION)
  .option("--json", "print the result as one line of JSON")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("Add --help to see how this command is used.");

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
  .action(async (dir: string | undefined, _, command: Command) => {
    const { serve } = await import("./commands/serve.ts");
    await serve(dir, command.optsWithGlobals());
  });

program
  .command("push")
  .description("save a folder's changes into a project, with its history if it is a Git checkout")
  .argument("<dir>", "the folder")
  .option("--project <slug>", "the project, created if new (default: the last one, else the folder's name)")
  .option("--force", "where both sides changed a file, keep the folder's")
  .option("--no-history", NO_HISTORY)
  .action(async (dir: string, _, command: Command) => {
    const { push } = await import("./commands/push.ts");
    await push(dir, command.optsWithGlobals());
  });

program
  .command("pull")
  .description("bring a project's changes into a folder")
  .argument("<dir>", "the folder, created if new")
  .option("--project <slug>", "the project (default: the last one, else the folder's name)")
  .option("--force", "where both sides changed a file, keep the project's")
  .action(async (dir: string, _, command: Command) => {
    const { pull } = await import("./commands/pull.ts");
    await pull(dir, command.optsWithGlobals());
  });

program
  .command("call")
  .description("call one tool over MCP, or list the tools")
  .argument("[tool]", "its name, as workspace.files.read or workspace_files_read")
  .argument("[key=value...]", "its arguments")
  .option("--project <slug>", "the project (default: the local server's)")
  .option("--all", "follow cursors and offsets to the end, and join the pages")
  .option("--stdin <key>", "take this argument's value from standard input")
  .option("--stdin-json", "take a JSON object of arguments from standard input")
  .action(async (tool: string | undefined, pairs: string[], _, command: Command) => {
    const { call } = await import("./commands/call.ts");
    await call(tool, pairs, command.optsWithGlobals());
  });

withRunnerOptions(program.command("runner"))
  .description("run a server's jobs on this machine, with the token in BONDPAD_RUNNER_TOKEN")
  .action(async (_, command: Command) => {
    const { runner } = await import("./commands/runner.ts");
    await runner(command.optsWithGlobals());
  });

program
  .command("mcp")
  .description("serve MCP over stdio on a folder, with no server or account")
  .argument("[dir]", "the folder", ".")
  .option("--allow <names>", "what to allow besides reading: write, execute or tools, with commas", collect)
  .option("--policy <file>", "a JSON file outside the folder, with lists to allow and deny")
  .option("--unsandboxed", "run simulations without a sandbox, with all of your account's rights")
  .action(async (dir: string, _, command: Command) => {
    const { mcp } = await import("./commands/mcp.ts");
    mcp(dir, command.optsWithGlobals());
  });

program
  .command("doctor")
  .description("show what this machine lacks for jobs, and how to get it")
  .option("--install", "fetch what is missing from conda-forge, with micromamba")
  .action(async (_, command: Command) => {
    const { doctor } = await import("./commands/doctor.ts");
    await doctor(command.optsWithGlobals());
  });

program
  .command("login")
  .description("sign in to a server in the browser, for push, pull and call")
  .argument("[url]", "the server (default: the one that other commands would use)")
  .option("--no-browser", "only print the address to open")
  .option("--timeout <seconds>", "how long to wait for the browser", parseSeconds, 300)
  .action(async (url: string | undefined, _, command: Command) => {
    const { login } = await import("./commands/login.ts");
    await login(url, command.optsWithGlobals());
  });

program
  .command("logout")
  .description("revoke the saved login, and forget it")
  .action(async (_, command: Command) => {
    const { logout } = await import("./commands/login.ts");
    await logout(command.optsWithGlobals());
  });

const adminCommand = program
  .command("admin")
  .description("run an administrative operation, or list them")
  .argument("[words...]", "the operation and its arguments, as: tokens create name=ci profile=read")
  .option("--all", "follow cursors to the end, and join the pages")
  .action(async (words: string[], _, command: Command) => {
    const { admin } = await import("./commands/admin.ts");
    await admin(words, command.optsWithGlobals());
  });

adminCommand
  .command("backup")
  .description("write an organization, whole, to a file; needs the deployment secret")
  .argument("<file>", "the file to write")
  .option("--organization <id>", "the organization (default: the local server's, or the only one)")
  .option("--force", "replace the file if it exists")
  .action(async (file: string, _, command: Command) => {
    const { backup } = await import("./commands/backup.ts");
    await backup(file, command.optsWithGlobals());
  });

adminCommand
  .command("restore")
  .description("bring an organization back from a backup; needs the deployment secret")
  .argument("<file>", "the backup")
  .option("--replace", "go ahead if the deployment has that organization, and lose what changed since")
  .option("--dry-run", "verify the file and say what would happen, but change nothing")
  .action(async (file: string, _, command: Command) => {
    const { restore } = await import("./commands/restore.ts");
    await restore(file, command.optsWithGlobals());
  });

program.command("supervise-workerd", { hidden: true }).action(async () => {
  const { superviseWorkerd } = await import("./server/supervisor.ts");
  await superviseWorkerd();
});

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) {
    throw new InvalidArgumentError("Give a number from 0 to 65535.");
  }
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
const jobKinds = isKnown ? [] : (await import("../shared/jobs/kinds/index.ts")).JOB_KINDS;
for (const {
  name: kind,
  command: { name, description },
} of jobKinds) {
  program
    .command(name)
    .description(
      `${description} as it is saved; exits with 0 if it passes, 1 if not, and 2 without a verdict`,
    )
    .argument("[top]", "the top module (default: from the rtl settings, else found)")
    .option("--project <slug>", "the project (default: the local server's)")
    .option("--ref <name>", "a branch, tag or commit to take in place of the saved files")
    .option("--engine <name>", "the offer to take (default: the first)")
    .option("-y, --yes", "accept the cost and the policy without asking")
    .option("-D, --define <name=value>", "a macro", collect)
    .option("-P, --parameter <name=value>", "a parameter of the top module", collect)
    .option("--plusarg <text>", "an argument for the simulation", collect)
    .option("--path <path>", "a file or folder whose modules win over others of the same name", collect)
    .option("--out <folder>", "where to save the log, waveform or netlist")
    .action(async (top: string | undefined, _, command: Command) => {
      const { job } = await import("./commands/job.ts");
      await job(kind, top, command.optsWithGlobals());
    });
}

try {
  await program.parseAsync();
} catch (error) {
  reportFailure(error, program.opts());
  process.exitCode = 1;
}

function withRunnerOptions(command: Command): Command {
  return command
    .optionsGroup("Runner options:")
    .option(
      "--unsandboxed",
      "run simulations and shells without a sandbox, with all of your account's rights",
    )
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
