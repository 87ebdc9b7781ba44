import { spawn, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { devNull } from "node:os";
import { dirname, join } from "node:path";
import { CallError } from "../../../shared/base/errors.ts";
import { GiB } from "../../../shared/base/limits.ts";
import { clip } from "../../../shared/base/text.ts";
import { decodeName } from "../../../shared/git/objects/formats.ts";
import { errorCode } from "../../base/errors.ts";
import { notSupportedHere } from "../../base/unsupported.ts";
import { checkoutRoot, configVariables } from "../../git/checkout.ts";

const SETTINGS: [string, string][] = [
  ["core.fsmonitor", "false"],
  ["core.hooksPath", devNull],
  ["core.safecrlf", "false"],
];

interface Options {
  input?: string | Uint8Array;
  variables?: Record<string, string>;
  encoding?: "utf8" | "latin1";
}

/** Git's plumbing on one checkout. It runs no program that the configuration names, and reaches no network. */
export class Git {
  /** The names of the configured filters, such as `lfs`, all of which are switched off. */
  readonly filters: Set<string>;
  readonly #root: string;
  readonly #folders: { own: string; common: string };
  #settings = SETTINGS;

  constructor(root: string) {
    this.#root = root;
    if (!existsSync(join(root, ".git"))) {
      const top = checkoutRoot(root);
      throw notSupportedHere(
        top
          ? `This folder is only a part of a checkout. For the Git tools, start bondpad mcp on ${top}.`
          : "This folder is not a Git checkout. Run `git init` in it.",
      );
    }
    const found = this.tryRun([
      "rev-parse",
      "--path-format=absolute",
      "--show-object-format",
      "--git-dir",
      "--git-common-dir",
    ]);
    if (errorCode(found.error) === "ENOENT")
      throw notSupportedHere("git is not installed. Install it, as with `sudo apt-get install git`.");
    if (found.status !== 0)
      throw notSupportedHere(
        `Git cannot read this checkout (${firstErrorLine(found)}). Run \`git status\` in it.`,
      );
    // A Git that prints this option back is also too old to take settings from the environment.
    if (found.stdout.startsWith("--path-format"))
      throw notSupportedHere("The Git tools need Git 2.31 or later. Update Git.");
    const [format, own = "", common = ""] = found.stdout.split("\n");
    if (format !== "sha1")
      throw notSupportedHere("The Git tools need a checkout with SHA-1 hashes. Use Git itself here.");
    this.#folders = { own, common };

    const keys = this.tryRun(["config", "-z", "--name-only", "--get-regexp", "^(filter|hook)\\."]).stdout;
    const named = (section: string) =>
      new Set(
        keys
          .split("\0")
          .flatMap((key) => new RegExp(`^${section}\\.(.*)\\.[^.]+$`, "s").exec(key)?.[1] ?? []),
      );
    this.filters = named("filter");
    const off = (section: string, values: Record<string, string>) =>
      [...named(section)].flatMap((name) =>
        Object.entries(values).map(([key, value]): [string, string] => [`${section}.${name}.${key}`, value]),
      );
    this.#settings = [
      ...SETTINGS,
      ...off("filter", { clean: "", smudge: "", process: "", required: "false" }),
      ...off("hook", { enabled: "false" }),
    ];
  }

  /** A file of this work tree's own, such as `index`. */
  ownFile(name: string): string {
    return join(this.#folders.own, name);
  }

  /** A file that all work trees of the repository share. */
  commonFile(name: string): string {
    return join(this.#folders.common, name);
  }

  tryRun(args: string[], { input = "", variables, encoding = "utf8" }: Options = {}) {
    const env = { ...this.#environment(), ...variables };
    return spawnSync("git", args, {
      cwd: this.#root,
      env,
      input: Buffer.from(input),
      encoding,
      maxBuffer: GiB,
    });
  }

  run(args: string[], options?: Options): string {
    const result = this.tryRun(args, options);
    if (result.status === 0) return result.stdout;
    throw new CallError(
      "UNAVAILABLE",
      `git ${args[0]} failed (${firstErrorLine(result)}). Check the folder with \`git status\`.`,
    );
  }

  /** The records of a command that was given `-z`, with names as a tree gives them. */
  records(args: string[], options?: Options): string[] {
    return this.run(args, { ...options, encoding: "latin1" })
      .split("\0")
      .slice(0, -1)
      .map((record) => (/[\x80-\xff]/.test(record) ? decodeName(Buffer.from(record, "latin1")) : record));
  }

  /** Starts Git in the background. It ends when its input is closed. */
  start(args: string[], input: number, output: number): void {
    spawn("git", args, { cwd: this.#root, env: this.#environment(), stdio: [input, output, "ignore"] })
      .on("error", () => undefined)
      .unref();
  }

  #environment(): NodeJS.ProcessEnv {
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^GIT_(?!CONFIG_(?:GLOBAL|SYSTEM|NOSYSTEM)|EXEC_PATH|AUTHOR_|COMMITTER_)/.test(name),
    );
    return {
      ...Object.fromEntries(inherited),
      ...configVariables(this.#settings),
      GIT_WORK_TREE: this.#root,
      GIT_CEILING_DIRECTORIES: dirname(this.#root),
      GIT_ALLOW_PROTOCOL: "none",
      GIT_NO_REPLACE_OBJECTS: "1",
      LC_ALL: "C",
    };
  }
}

/** A name that is not UTF-8 has lost bytes in being read, so writing it back would rename its file. */
export function requireExactNames(names: string[]): void {
  const name = names.find((each) => each.includes("\x1a"));
  if (name === undefined) return;
  throw notSupportedHere(
    `The name ${clip(name.replaceAll("\x1a", "?"))} is not UTF-8. Use Git itself for this, or rename it with \`git mv\`.`,
  );
}

const firstErrorLine = ({ error, stderr }: { error?: Error; stderr: string }) =>
  clip(error?.message ?? stderr.split("\n")[0] ?? "", 300);
