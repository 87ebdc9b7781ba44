// The operator's own tools, given with `--tools`: a toolchain, a venv, a conda prefix or a folder of Python packages.
import { existsSync, globSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { KiB } from "../../../shared/base/limits.ts";
import { CliError } from "../../base/errors.ts";
import { defaultDataFolder, PRIVATE_MARKER, stateFolder } from "../../base/storage.ts";

export interface ToolFolders {
  /** Each is shown whole. A script may name its folder by a link or by the real path, so both are here. */
  folders: string[];
  /** The Pythons outside them that their venvs and scripts run. */
  interpreters: string[];
  /** The folders that hold their Python packages. */
  packages: string[];
}

/** A sandbox has its own of these. */
const RESERVED = /^\/(?:tmp$|(?:proc|sys|dev|job|library|workspace|scratch)(?:\/|$))/;
/** A token is kept in a small file, such as a script or a list of variables. */
const SMALL_FILE_BYTES = 16 * KiB;

const holds = (folder: string, path: string) => `${path}/`.startsWith(join(folder, "/"));
const realPath = (path: string) => (existsSync(path) ? realpathSync(path) : resolve(path));

/** Every project's code can read these folders, so one that holds a secret of Bondpad's is refused. */
export function openToolFolders(given: string[] = [], secrets: { dataFolder?: string; token?: string } = {}) {
  const real = [...new Set(given.map(realPath))];
  for (const folder of given) {
    const problem =
      problemWith(realPath(folder), secrets.dataFolder) ?? secretIn(realPath(folder), secrets.token);
    if (problem) throw new CliError(`--tools ${folder} ${problem}`);
  }
  const folders = [...new Set([...real, ...given.map((folder) => resolve(folder))])];
  const interpreters = [...new Set(real.flatMap(interpretersOf))].filter(
    (path) => !folders.some((folder) => holds(folder, path)),
  );
  return { folders, interpreters, packages: real.flatMap(packagesOf) } satisfies ToolFolders;
}

export const pythonEnvironment = (tools: ToolFolders | undefined): Record<string, string> =>
  tools?.packages.length ? { PYTHONPATH: tools.packages.join(":") } : {};

function problemWith(folder: string, dataFolder = defaultDataFolder()): string | undefined {
  const stats = existsSync(folder) ? statSync(folder) : undefined;
  if (!stats?.isDirectory())
    return "is not a folder. Give the folder that holds the tools' bin, or Python packages.";
  const exposed = [dataFolder, defaultDataFolder(), stateFolder()]
    .map(realPath)
    .find((path) => holds(folder, path) || holds(path, folder));
  if (exposed) return `would show jobs Bondpad's own data in ${exposed}. Keep the tools in a folder apart.`;
  if (RESERVED.test(folder)) return "is a place that the sandbox has for itself. Move the tools elsewhere.";
  if (/[:\n]/.test(folder))
    return "has a colon or a line break in its path, which a PATH cannot hold. Rename it.";
  if (process.getuid?.() === 0 && (stats.mode & 0o005) !== 0o005)
    return "is closed to other users, and jobs do not run as root. Run `chmod -R o+rX` on it.";
  return undefined;
}

function secretIn(folder: string, token: string | undefined): string | undefined {
  for (const entry of entriesOf(folder)) {
    const path = join(folder, entry.name);
    if (entry.name === PRIVATE_MARKER)
      return `would show jobs Bondpad's own data in ${folder}. Keep the tools in a folder apart.`;
    if (token && entry.isFile() && smallText(path).includes(token))
      return `would show jobs the runner's token in ${path}. Move that file elsewhere.`;
    const found = entry.isDirectory() && secretIn(path, token);
    if (found) return found;
  }
  return undefined;
}

function packagesOf(folder: string): string[] {
  const found = globSync("lib/python3*/site-packages", { cwd: folder }).map((path) =>
    realPath(join(folder, path)),
  );
  return found.length > 0 ? [...new Set(found)] : [folder];
}

/** A venv links to the Python that made it, and pip writes its own Python into each script's first line. */
function interpretersOf(folder: string): string[] {
  const home = /^home *= *(\/.*\S)/m.exec(smallText(join(folder, "pyvenv.cfg")))?.[1];
  const named = entriesOf(join(folder, "bin")).map(
    ({ name }) => /^#!(\/\S+\/bin\/python[\d.]*)\s/.exec(smallText(join(folder, "bin", name)))?.[1],
  );
  return [join(folder, "bin", "python3"), home && join(home, "python3"), ...named].flatMap((path) =>
    path && existsSync(path) ? [path, realpathSync(path)] : [],
  );
}

/** What the runner cannot read, a job cannot read either. */
function entriesOf(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function smallText(path: string): string {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= SMALL_FILE_BYTES ? readFileSync(path, "utf8") : "";
  } catch {
    return "";
  }
}
