// Reads in a command's log what it looked for and this runner lacks.
import { clip } from "../../../../shared/base/text.ts";

export interface Lack {
  kind: "program" | "Python package";
  name: string;
}

const PACKAGE =
  /(?:(?:ModuleNotFound|Import)Error|python[\d.]*|import module \S+): No module named '?([\w.]+)/;
const PROGRAM = new RegExp(
  [
    String.raw`^\S+: (?:(?:line )?\d+: )?(?:exec: )?(\S+): [Cc]ommand not found$`,
    String.raw`^\S+: \d+: (?:exec: )?(\S+): not found$`,
    String.raw`^g?make(?:\[\d+\])?: (\S+): No such file or directory$`,
    String.raw`^\S+: line \d+: (/\S*/bin/\S+): No such file or directory$`,
    String.raw`^\S*env: ['‘]?([^\s'’]+)['’]?: No such file or directory$`,
    String.raw`: (\S+): bad interpreter: No such file`,
    // cocotb's Makefiles and its runner.
    String.raw`Unable to locate command >(\S+)<`,
    String.raw`ERROR: (\S+) executable not found`,
  ].join("|"),
);

/** `paths` are the project's files, and `root` is where their copy lies. */
export function lackIn(line: string, paths: () => Iterable<string>, root: string): Lack | undefined {
  if (!/not found|No such file|No module named|Unable to locate/.test(line)) return undefined;
  const module = PACKAGE.exec(line)?.[1];
  if (module !== undefined) {
    const [top] = module.split(".");
    const isOwn = (path: string) =>
      `/${path}`.endsWith(`/${top}.py`) || `/${path}`.endsWith(`/${top}/__init__.py`);
    return Iterator.from(paths()).some(isOwn) ? undefined : { kind: "Python package", name: module };
  }
  const name = PROGRAM.exec(line)?.slice(1).find(Boolean);
  // A path into the project names something that its build should have made.
  const isOwn = name?.startsWith("/") ? name.startsWith(`${root}/`) : name?.includes("/");
  return name === undefined || isOwn ? undefined : { kind: "program", name };
}

export function describeLack({ kind, name }: Lack): string {
  const install = /^(?:cocotb(?:-config|_tools)?|pytest)$/.test(name)
    ? "`bondpad doctor --install cocotb`, or with "
    : "";
  return `the runner lacks the ${kind} ${clip(name, 200)}. Its operator can add that with ${install}\`--tools DIR\`.`;
}
