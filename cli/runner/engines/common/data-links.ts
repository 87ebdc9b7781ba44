import { posix } from "node:path";
import { isRtlFile } from "../../../../shared/sources/source-text.ts";
import type { Job } from "./engine.ts";

/**
 * Every name under which a design may open a data file, with that file's path in the project.
 * A name starts from the folder where the engine runs, and may lead out of it with `..`.
 */
export function dataLinks({ plan, files }: Job): Map<string, string> {
  const links = new Map(Object.entries(plan.dataNames).map(([name, path]) => [posix.normalize(name), path]));
  const data = [...files.keys()].filter((path) => !isRtlFile(path));
  for (const [rank, folder] of [...plan.dataFolders, "."].entries()) {
    for (const path of data) {
      const name = posix.relative(`/${folder}`, `/${path}`);
      if (!links.has(name) && (rank === 0 || !name.startsWith("../"))) links.set(name, path);
    }
  }
  return links;
}

/**
 * For a name that did not open: the one file whose path ends most like it, and that file's neighbours under
 * names made the same way. Nothing, if the name fits files that differ.
 */
export function namesLike(job: Job, name: string): Record<string, string> {
  const wanted = posix.normalize(name).split("/").toReversed();
  if (posix.isAbsolute(name) || dataLinks(job).has(posix.normalize(name))) return {};
  const likeness = (path: string) => {
    const parts = path.split("/").toReversed();
    const differs = parts.findIndex((part, at) => part !== wanted[at]);
    return differs < 0 ? parts.length : differs;
  };
  const namesakes = [...job.files].filter(([path]) => likeness(path) > 0);
  const best = Math.max(0, ...namesakes.map(([path]) => likeness(path)));
  const [first, ...others] = namesakes.filter(([path]) => likeness(path) === best);
  if (!first || others.some(([, bytes]) => Buffer.compare(bytes, first[1]) !== 0)) return {};

  // The part of the name that the path shares may vary too, as in `../vectors/add/in.hex`.
  const shared = Math.max(Math.min(best, wanted.length) - 1, 1);
  const above = (path: string) => posix.join(path, "../".repeat(shared));
  const neighbours = [...job.files.keys()].flatMap((path) => {
    const rest = posix.relative(`/${above(first[0])}`, `/${path}`);
    return rest.startsWith("../") || isRtlFile(path) ? [] : [[posix.join(above(name), rest), path] as const];
  });
  const known = dataLinks(job);
  return Object.fromEntries([...neighbours.filter(([each]) => !known.has(each)), [name, first[0]]]);
}
