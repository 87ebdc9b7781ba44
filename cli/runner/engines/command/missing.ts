// Reads in a command's log what it looked for and this runner lacks.
import { clip } from "../../../../shared/base/text.ts";

export interface Lack {
  kind: "program" | "Python package" | "old cocotb";
  name: string;
}

const PACKAGE =
  /(?:(?:ModuleNotFound|Import)Error|python[\d.]*|import module \S+): No module named '?([\w.]+)/;
/** What cocotb 2 removed. A test that uses it breaks before it has looked at the design. */
const OLD_COCOTB =
  /No module named '(cocotb\.\w+)'|cannot import name '(\w+)' from 'cocotb[.']|module 'cocotb' has no attribute '(fork|coroutine|external|function|log)'/;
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
  if (!/not found|No such file|No module named|Unable to locate|'cocotb/.test(line)) return undefined;
  const removed = OLD_COCOTB.exec(line)?.slice(1).find(Boolean);
  if (removed) return { kind: "old cocotb", name: removed };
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
  return name === undefined || isOwn || /makefile|\.mk$/i.test(name) ? undefined : { kind: "program", name };
}

export function describeLack({ kind, name }: Lack): string {
  if (kind === "old cocotb")
    return `the tests use ${clip(name)}, which the runner's cocotb lacks. They may be written for cocotb 1, which its operator can give it with \`--tools DIR\`.`;
  const install = /^(?:cocotb(?:-config|_tools)?|pytest)$/.test(name)
    ? "`bondpad doctor --install cocotb`, or with "
    : "";
  return `the command needs the ${kind} ${clip(name, 200)}, which the runner lacks. Its operator can add that with ${install}\`--tools DIR\`.`;
}
