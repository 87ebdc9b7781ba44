// Scripts and Makefile goals whose names say that they run tests. Bondpad does not start them unasked,
// but a run must not pass without naming them.
import { map } from "../../base/pacer.ts";
import { fileName } from "../../base/paths.ts";
import type { FileEntry } from "../../files/files.ts";
import type { Sources } from "../../sources/design-files.ts";
import { folderOf, withoutCommand } from "./candidate.ts";
import { cachedReader } from "./file-facts.ts";

const NAME = "(?:run[-_]?)?(?:all[-_])?(?:tests?|regress(?:ions?)?)(?:[-_]all)?";
const SCRIPT = new RegExp(`^${NAME}\\.sh$`, "i");
const GOAL = new RegExp(`^(${NAME}|check)[ \\t]*:(?!:?=)`, "m");

export const mayRunTests = (path: string): boolean =>
  SCRIPT.test(fileName(path)) || /^(?:GNU)?makefile$/i.test(fileName(path));

const withoutDefinitions = (text: string) =>
  text
    .split(/^endef\b/m)
    .map((part) => part.split(/^define\b/m, 1)[0])
    .join("");

const goalIn = cachedReader((text) => ({
  goal: text.includes("Makefile.sim") ? undefined : GOAL.exec(withoutDefinitions(text))?.[1],
}));

export function* testScripts(sources: Sources, files: FileEntry[]) {
  const found = yield* map(files, (file) => {
    const [{ path }, folder] = [file, folderOf(file.path) || "."];
    const why = "only the root Makefile's test or check runs unasked";
    if (path.endsWith(".sh"))
      return withoutCommand(
        `script:${fileName(path).slice(0, -3)}`,
        path,
        why,
        `cd ${folder} && bash ${fileName(path)}`,
      );
    const { goal } = goalIn(sources, file);
    return goal ? withoutCommand(`make:${goal}`, path, why, `make -C ${folder} ${goal}`) : [];
  });
  return found.flat();
}
