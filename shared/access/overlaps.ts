// Where one tool does another's work. A closed tool's work is refused wherever a check can tell it apart, and
// the policy and consent pages name the rest. test/access/switches.test.ts holds this against what tools do.
import { isObject, type JsonObject } from "../base/json.ts";
import { FILE_TOOLS } from "../call/closed-tools.ts";

const { write, edit, rename, delete: remove } = FILE_TOOLS;
const [APPLY, REPLACE] = ["workspace.files.apply", "sources.replace"];

/** A tool that always does another's work is closed with it. */
export const ALWAYS_DOES: Record<string, string> = {
  [REPLACE]: edit,
  "drafts.merge": "git.commit",
  "drafts.publish": "git.transfer",
  "jobs.run": "jobs.submit",
  "tests.run": "jobs.submit",
};

/** The tools whose work a call does because of its arguments. */
export function workAskedFor(action: string, args: JsonObject): string[] {
  if (action === "git.merge") return args.abort || args.fastForwardOnly ? [] : ["git.commit"];
  if (action !== APPLY || !Array.isArray(args.changes)) return [];
  const ops = new Set(args.changes.filter(isObject).map(({ op }) => op));
  return Object.entries(FILE_TOOLS).flatMap(([op, tool]) => (ops.has(op) ? [tool] : []));
}

/**
 * These say in their name or arguments what they do to files. Any other action, such as an undo, a merge or a
 * push, is judged by what it has saved, before that commits.
 */
export const statesItsFileWork = (action: string): boolean =>
  [write, edit, rename, remove, APPLY, REPLACE].includes(action);

const SHELLS = ["terminals.write", "terminals.run"];
const JOB_STARTERS = ["jobs.submit", "jobs.run", "tests.run"];
const FILE_READERS = [
  "workspace.files.read",
  "workspace.files.view",
  "fetch",
  "sources.search",
  "search",
  "sources.trace",
  "git.patch",
  "git.diff",
  "git.show.file",
  "drafts.review",
];
/** These put whole versions of files in place. */
const FILE_REPLACERS = ["git.restore", "workspace.changes.undo", "git.switch", "git.merge", "drafts.merge"];
const WAVE_READERS = ["jobs.waveform", "waves.sample", "waves.find", "waves.compare", "waves.trace"];

/** Each tool of a set shows or does much of what the others do. */
const ALIKE = [
  FILE_READERS,
  ["workspace.files.list", "workspace.changes.list", "git.show"],
  ["git.history", "git.show", "git.blame"],
  ["workspace.files.list", "workspace.files.stat", "workspace.manifest.get"],
  ["sources.hierarchy", "sources.outline", "sources.trace"],
  ["projects.list", "projects.get"],
  ["drafts.list", "drafts.review"],
  ["members.candidates", "organization.iam"],
  ["jobs.status", "jobs.result", "jobs.list", "tests.result"],
  ["jobs.log", "jobs.artifact", "jobs.result", "diagnostics.search"],
  ["jobs.artifact", ...WAVE_READERS],
  ["runtime.status", "workspace.status"],
  ["runtime.start", "runtime.resume"],
  SHELLS,
];

/** What reaches a tool's end in a way that no check can tell from the other tool's own work. */
const REACHED_BY: [tools: string[], by: string[]][] = [
  // An edit quotes the lines around it, and a command job can print any file.
  [
    [...FILE_READERS, "sources.outline"],
    ["sources.outline", "waves.trace", edit, APPLY, REPLACE, "jobs.run", "tests.run", "ai.chat", ...SHELLS],
  ],
  [["workspace.files.list"], ["git.status", "search", "sources.search", ...SHELLS]],
  [["sources.hierarchy", "sources.outline"], FILE_READERS],
  [[write], [edit, APPLY, REPLACE, ...SHELLS]],
  [
    [edit, REPLACE],
    [write, edit, APPLY, ...FILE_REPLACERS, ...SHELLS],
  ],
  [[rename], [write, APPLY, ...SHELLS]],
  [[remove], [write, edit, rename, APPLY, REPLACE, ...SHELLS]],
  [
    [APPLY, ...FILE_REPLACERS],
    [write, edit, rename, remove, APPLY, REPLACE, ...FILE_REPLACERS, ...SHELLS],
  ],
  [
    ["git.stage", "git.unstage"],
    ["git.merge", "git.switch", "drafts.merge"],
  ],
  // These commit a draft, and a fast-forward takes a branch to such a commit.
  [["git.commit"], ["drafts.submit", "drafts.publish", "git.merge"]],
  [["drafts.publish"], ["git.transfer"]],
  [["jobs.estimate", "jobs.run", "tests.run"], JOB_STARTERS],
  [JOB_STARTERS, SHELLS],
  [
    ["jobs.status", "jobs.result", "tests.result"],
    ["jobs.run", "tests.run"],
  ],
  [["runtime.start", "terminals.open", "terminals.read"], ["terminals.run"]],
  [["terminals.close"], ["runtime.stop", "terminals.write"]],
];

/** Said where the names alone would suggest that a check is missing. */
export const HOW_REACHED: Record<string, string> = {
  [write]: "Only a shell can write a whole file. The others change text in one.",
  [rename]: "Only a shell can rename a file. The others can save a copy.",
  [remove]: "Only a shell can delete a file. The others can empty or move one.",
};

/** The tools that can still reach a tool's end while it is closed. */
export function waysRound(tool: string): string[] {
  const others = [
    ...ALIKE.filter((set) => set.includes(tool)).flat(),
    ...REACHED_BY.flatMap(([tools, by]) => (tools.includes(tool) ? by : [])),
  ];
  return [...new Set(others)].filter((other) => other !== tool && ALWAYS_DOES[other] !== tool);
}

/** The tools that are closed whenever this one is. */
export const closedWith = (tool: string): string[] =>
  Object.keys(ALWAYS_DOES).filter((other) => ALWAYS_DOES[other] === tool);
