import { spawnSync } from "node:child_process";
import ignore, { type Ignore } from "ignore";
import { GiB } from "../../shared/limits.ts";
import { ancestors } from "../../shared/paths.ts";

interface Layer {
  /** The folder of the `.gitignore`, ending in `/`, or empty for the root. */
  prefix: string;
  patterns: Ignore;
}

const noPatterns = (): Ignore => ignore({ ignoreCase: false, allowRelativePaths: true });

/** The `.gitignore` files that hold in one folder. A folder's path ends in `/`. */
export class IgnoreRules {
  /** The innermost first, since it has the last word. */
  readonly #layers: Layer[];

  constructor(layers: Layer[] = []) {
    this.#layers = layers;
  }

  with(prefix: string, gitignore: string): IgnoreRules {
    return new IgnoreRules([{ prefix, patterns: noPatterns().add(gitignore) }, ...this.#layers]);
  }

  ignores(path: string): boolean {
    for (const { prefix, patterns } of this.#layers) {
      const { ignored, unignored } = patterns.test(path.slice(prefix.length));
      if (ignored || unignored) return ignored;
    }
    return false;
  }

  /** The rules inside a folder that is kept. An outer file that was overruled must not hide its content. */
  inside(folder: string): IgnoreRules {
    return new IgnoreRules(
      this.#layers.map((layer) => {
        const path = folder.slice(layer.prefix.length);
        if (!layer.patterns.ignores(path)) return layer;
        const exception = `!/${path.replace(/[*?[\]]/g, "\\$&")}`;
        return { ...layer, patterns: noPatterns().add(layer.patterns).add(exception) };
      }),
    );
  }
}

/** Tells which paths under a folder Git tracks, or which hold a tracked file. Git is run at the first question. */
export function trackedByGit(folder: string, prefix: string): (path: string) => boolean {
  let tracked: Set<string> | undefined;
  return (path) => {
    tracked ??= new Set(listTracked(folder).flatMap((file) => [file, ...ancestors(file)]));
    return tracked.has(path.slice(prefix.length));
  };
}

function listTracked(cwd: string): string[] {
  // A checkout's own configuration can name a monitor program, which a push has no business running.
  const args = ["-c", "core.fsmonitor=false", "ls-files", "-z"];
  const git = spawnSync("git", args, { cwd, encoding: "utf8", maxBuffer: GiB });
  // A folder need not be a checkout.
  return git.status === 0 ? git.stdout.split("\0") : [];
}
