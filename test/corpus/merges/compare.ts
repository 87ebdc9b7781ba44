// One merge by Git and by Bondpad's own code, in a folder whose work tree holds only the attributes.
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CheckoutObjects } from "../../../cli/local/git/objects.ts";
import { Git } from "../../../cli/local/git/program.ts";
import { CallError } from "../../../shared/base/errors.ts";
import { complete } from "../../../shared/base/pacer.ts";
import { attributesFrom } from "../../../shared/git/merge/attributes.ts";
import { basesOf } from "../../../shared/git/merge/bases.ts";
import { mergeCommits } from "../../../shared/git/merge/merge-trees.ts";
import { ScratchObjects } from "../../../shared/git/merge/scratch.ts";
import { isFile } from "../../../shared/git/merge/terms.ts";
import { Commits } from "../../../shared/git/objects/commits.ts";
import { diffTrees, entriesOf, writeTree } from "../../../shared/git/objects/trees.ts";
import { gitIn, mergeByGit } from "./history.ts";

export function comparer(folder) {
  const git = gitIn(folder);
  const objects = new CheckoutObjects(new Git(folder));
  const commits = new Commits(objects);

  const known = new Map();
  function attributeFilesIn(tree) {
    const inside = ({ name, mode, id }) => {
      if (mode === "tree") return attributeFilesIn(id).map(([path, bytes]) => [`${name}/${path}`, bytes]);
      return name === ".gitattributes" && isFile({ mode }) ? [[name, objects.read(id).bytes]] : [];
    };
    if (!known.has(tree)) known.set(structuredClone(tree), entriesOf(objects, tree).flatMap(inside));
    return known.get(tree);
  }

  function checkOutAttributes(commit) {
    const files = new Map(attributeFilesIn(commits.treeOf(commit)));
    for (const name of readdirSync(folder))
      if (name !== ".git") rmSync(join(folder, name), { recursive: true });
    for (const [path, bytes] of files) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), bytes);
    }
    return attributesFrom((path) => files.get(path));
  }

  function byBondpad(request) {
    try {
      const { changes, conflicts } = complete(mergeCommits({ objects, commits }, request));
      const tree = complete(writeTree(new ScratchObjects(objects), commits.treeOf(request.ours), changes));
      return { tree, conflicts: conflicts.map(({ path }) => path), kinds: conflicts.map(({ kind }) => kind) };
    } catch (error) {
      if (!(error instanceof CallError) || error.failure.code === "NOT_SUPPORTED_HERE") throw error;
      return { conflicts: [], kinds: [error.failure.details?.reason ?? error.failure.code] };
    }
  }

  /** Undefined where there is nothing to merge. */
  function compare(ours, theirs) {
    const bases = complete(basesOf((id) => commits.node(id), ours, theirs));
    if (bases.length === 0 || bases.includes(ours) || bases.includes(theirs)) return undefined;
    const attributes = checkOutAttributes(ours);
    const expected = mergeByGit(git, ours, theirs);
    const actual = byBondpad({ ours, theirs, bases, attributes, names: { ours, theirs } });
    return { bases, expected, actual, verdict: verdictOf(expected, actual) };
  }

  function changeSameFiles(base, ...tips) {
    const changesOf = (tip) => complete(diffTrees(objects, commits.treeOf(base), commits.treeOf(tip)));
    const [mine, other] = tips.map((tip) => new Set(changesOf(tip).map(({ path }) => path)));
    return !mine.isDisjointFrom(other);
  }
  return { compare, changeSameFiles, git, commits, [Symbol.dispose]: () => objects.close() };
}

function verdictOf(expected, actual) {
  if (actual.kinds.length > 0) return expected.clean ? "extra conflict" : "both conflict";
  return expected.clean && expected.tree === actual.tree ? "same" : "DIFFERS";
}
