import { CheckoutObjects } from "../../../cli/local/git/objects.ts";
import { Git } from "../../../cli/local/git/program.ts";
import { complete } from "../../../shared/base/pacer.ts";
import { LineOrigins } from "../../../shared/git/line-origins.ts";
import { Commits } from "../../../shared/git/objects/commits.ts";
import { fileIn } from "../../../shared/git/objects/trees.ts";
import { gitIn } from "../merges/history.ts";
import { blameByGit } from "./by-git.ts";

/** Blames a repository's files with Git and with Bondpad's own code. */
export function blameComparer(folder) {
  const git = gitIn(folder);
  const objects = new CheckoutObjects(new Git(folder));
  const commits = new Commits(objects);
  return {
    git,
    compare(commit, path) {
      const expected = blameByGit(git, path, commit);
      const file = { ...fileIn(objects, commits.treeOf(commit), path), path, commit };
      const actual = complete(new LineOrigins({ objects, commits }).of(file, 0, expected.length));
      const differing = actual.filter((origin, at) => `${origin.commit} ${origin.path}` !== expected[at]);
      return { lines: expected.length, differing: differing.length };
    },
    [Symbol.dispose]: () => objects.close(),
  };
}
