import { execFileSync } from "node:child_process";

/** Keeps the machine's own Git settings out of the tests. */
export const env = {
  PATH: process.env.PATH,
  LC_ALL: "C",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  // Otherwise each commit, merge and fetch starts two more processes.
  GIT_CONFIG_PARAMETERS: "'maintenance.auto=false'",
  GIT_TERMINAL_PROMPT: "0",
  GIT_AUTHOR_NAME: "Author",
  GIT_AUTHOR_EMAIL: "author@example.com",
  GIT_COMMITTER_NAME: "Author",
  GIT_COMMITTER_EMAIL: "author@example.com",
};

/** Runs Git in a folder and gives what it prints. Unlike git.ts, this also works outside Vitest. */
export const gitIn =
  (cwd) =>
  (...args) =>
    execFileSync("git", args, { cwd, env, encoding: "utf8", stdio: "pipe" });
