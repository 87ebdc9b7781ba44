import { execFile } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { GiB } from "../../shared/base/limits.ts";
import { configVariables, HistoryError, type ObjectStore } from "./checkout.ts";

/**
 * The variables that locate Git and its CA certificates. Nothing else is passed on: a trace variable could
 * print the token.
 */
const INHERITED = /^(?:PATH|LD_LIBRARY_PATH|GIT_EXEC_PATH|GIT_SSL_CA(?:INFO|PATH)|SSL_CERT_(?:FILE|DIR))$/;

interface RunOptions {
  input?: string[];
  /** Given in the environment, where other users cannot read it. */
  config?: Record<string, string>;
}

/**
 * An empty, temporary repository that borrows a checkout's objects. Git runs here, and so sees none of the
 * checkout's or the user's hooks, helpers and rewrites.
 */
export class ScratchRepository {
  readonly #folder = mkdtempSync(join(tmpdir(), "bondpad-git-"));
  readonly #stop = new AbortController();

  constructor({ format, objectsFolder, shallowFile }: ObjectStore) {
    process.once("exit", this.close);
    for (const folder of ["objects/info", "refs"]) mkdirSync(join(this.#folder, folder), { recursive: true });
    writeFileSync(join(this.#folder, "HEAD"), "ref: refs/heads/main\n");
    writeFileSync(join(this.#folder, "objects/info/alternates"), `${objectsFolder}\n`);
    const config = `[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = ${format}\n`;
    if (format !== "sha1") writeFileSync(join(this.#folder, "config"), config);
    if (existsSync(shallowFile)) copyFileSync(shallowFile, join(this.#folder, "shallow"));
  }

  readonly close = (): void => {
    process.off("exit", this.close);
    this.#stop.abort();
    rmSync(this.#folder, { recursive: true, force: true });
  };

  run(args: string[], { input = [], config = {} }: RunOptions = {}): Promise<Buffer> {
    const env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
      ...configVariables(Object.entries(config)),
      GIT_CONFIG_GLOBAL: devNull,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_DIR: this.#folder,
      GIT_TERMINAL_PROMPT: "0",
      HOME: this.#folder,
      LC_ALL: "C",
    };
    const options = { cwd: this.#folder, env, maxBuffer: 2 * GiB, signal: this.#stop.signal };
    return new Promise((resolve, reject) => {
      const git = execFile("git", args, { ...options, encoding: "buffer" }, (error, stdout, stderr) =>
        error ? reject(new HistoryError(causeIn(stderr.toString()) ?? error.message)) : resolve(stdout),
      );
      // If Git stops reading, it has failed, and the callback above reports why.
      git.stdin?.on("error", () => {}).end(input.map((line) => `${line}\n`).join(""));
    });
  }

  async lines(args: string[], input?: string[]): Promise<string[]> {
    return (await this.run(args, { input })).toString().split("\n").filter(Boolean);
  }

  /** The commit that each object is or names, or undefined if it is none or the checkout lacks it. */
  async commitsOf(ids: string[]): Promise<(string | undefined)[]> {
    const asked = ids.map((id) => `${id}^{commit}`);
    const found = await this.lines(["cat-file", "--batch-check=%(objectname)"], asked);
    return found.map((line) => (line.endsWith(" missing") ? undefined : line));
  }
}

/** The server's own words if it gave any, else Git's. */
function causeIn(output: string): string | undefined {
  const forms = [/^ ! \[.*?\] .*? \((.*)\)$/m, /^remote: (.+?) *$/m, /^(?:fatal|error): (.+)$/m];
  return forms.map((form) => form.exec(output)?.[1]).find(Boolean);
}
