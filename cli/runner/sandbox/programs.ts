// Finds the programs that engines need, and fetches those that are missing.
import { accessSync, constants, realpathSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { CliError } from "../../base/errors.ts";
import { say } from "../../base/terminal.ts";
import { cacheFolder, installFromCondaForge } from "../../launcher/conda.js";
import { type Bubblewrap, probe } from "./bubblewrap.ts";

export interface Program {
  /** Its name for people. */
  what: string;
  /** The conda-forge and Debian packages that have it. */
  conda: string;
  debian: string;
  /** The flag that prints its version, if that is not `--version`. */
  versionFlag?: string;
  /** Globs, from its prefix, for the files that it runs or reads. */
  companions?: string[];
  /** Set if it is fetched only when asked for by name, and then into a prefix of its own. */
  optional?: { prefix(): string; alongWith: string[] };
  /** Its path, if this machine has it. */
  find(toolFolders?: string[]): string | undefined;
}

export interface Missing {
  what: string;
  advice: string;
}

const toolFolder = (): string => cacheFolder("tools");

/** A program's real path. Bondpad's own copy comes first: it is there because no other would do. */
export function findProgram(name: string, firstIn: string[] = []): string | undefined {
  const folders = [...firstIn, join(toolFolder(), "bin"), ...(process.env.PATH ?? "").split(delimiter)];
  const paths = folders.filter(isAbsolute).map((folder) => join(folder, name));
  const found = paths.find(isExecutable);
  // The name stays, for a compiler acts on the name by which it is called.
  return found && [join(dirname(realpathSync(found)), name), found].find(isExecutable);
}

export const BUBBLEWRAP: Program = {
  what: "bubblewrap",
  conda: "bubblewrap",
  debian: "bubblewrap",
  find: () => findProgram("bwrap"),
};

export function missingProgram({ what, conda, debian, optional }: Program): Missing {
  if (optional)
    return { what, advice: `Run \`bondpad doctor --install ${conda}\`, or give it with \`--tools\`.` };
  return { what, advice: `Run \`bondpad doctor --install\`, or \`sudo apt-get install ${debian}\`.` };
}

export async function findSandbox(): Promise<Bubblewrap | Missing> {
  const [{ what }, bwrap] = [BUBBLEWRAP, BUBBLEWRAP.find()];
  if (process.platform !== "linux") {
    return { what, advice: "The sandbox needs Linux. Start a runner on a Linux machine." };
  }
  if (!bwrap) return missingProgram(BUBBLEWRAP);
  const result = await probe(bwrap);
  if (!("problem" in result)) return result;
  const needs = "It needs version 0.8 or later, and a system that allows user namespaces.";
  return { what, advice: `${bwrap} cannot make a sandbox here (${result.problem}). ${needs}` };
}

/** Fetches what is missing from conda-forge. */
export function installMissing(programs: Program[]): void {
  const wanted = [...(process.platform === "linux" ? [BUBBLEWRAP] : []), ...programs].filter(
    (program) => !program.find(),
  );
  const byPrefix = Map.groupBy(wanted, ({ optional }) => optional?.prefix() ?? toolFolder());
  for (const [prefix, group] of byPrefix) install(prefix, group);
}

function install(prefix: string, wanted: Program[]): void {
  const packages = [
    ...new Set(wanted.flatMap(({ conda, optional }) => [conda, ...(optional?.alongWith ?? [])])),
  ];
  say(`Fetching ${packages.join(", ")} from conda-forge into ${prefix}`);
  const { status, error } = installFromCondaForge(prefix, packages);
  if (status === 0) return;
  const debian = wanted.map((program) => program.debian).join(" ");
  const cause = error ? "micromamba is not installed. Install it" : "micromamba failed. Try again";
  const otherWay = wanted.some(({ optional }) => optional)
    ? `install ${packages.join(" and ")} in a venv, and give that with \`--tools\``
    : `run \`sudo apt-get install ${debian}\``;
  throw new CliError(`${cause}, or ${otherWay}.`);
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
