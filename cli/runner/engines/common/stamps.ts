// Tells from the file system's own records whether files have changed, without reading them.
import { globSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Program } from "../../sandbox/programs.ts";

/** A file or a folder, and how many levels below it count too. */
export type Watched = [path: string, depth: number];

/** These change with each package that is installed, and so stand for the system's libraries and headers. */
export const PACKAGE_DATABASES: Watched[] = [
  ["/var/lib/dpkg/status", 0],
  ["/var/lib/rpm/rpmdb.sqlite", 0],
  ["/var/lib/rpm/Packages", 0],
  ["/var/lib/pacman/local", 0],
  ["/lib/apk/db/installed", 0],
  ["/etc/ld.so.cache", 0],
];

export const whole = (path: string): Watched => [path, Infinity];
const prefixOf = (program: string) => dirname(dirname(program));
export const inPrefix = (program: string, globs: string[]) =>
  globSync(globs, { cwd: prefixOf(program) })
    .toSorted()
    .map((path) => join(prefixOf(program), path));

export function filesOfProgram(
  path: string,
  { companions = [] }: Pick<Program, "companions"> = {},
): Watched[] {
  const packages: Watched = [join(prefixOf(path), "conda-meta"), 1];
  return [[path, 0], ...inPrefix(path, companions).map(whole), packages, ...PACKAGE_DATABASES];
}

/** The change time moves with every write, even one that restores the size and the modification time. */
export function* stamps([path, depth]: Watched): Generator<string> {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    yield `${path} ${stats?.ino} ${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}\n`;
    if (depth === 0 || !stats?.isDirectory()) return;
    // A link counts as what it leads to, but is not entered: it may lead in a circle.
    for (const entry of readdirSync(path, { withFileTypes: true }))
      yield* stamps([`${path}/${entry.name}`, entry.isDirectory() ? depth - 1 : 0]);
  } catch {
    yield `${path} cannot be read\n`;
  }
}

export const stampOf = (watched: Watched[]): string => watched.flatMap((each) => [...stamps(each)]).join("");
