// What a client does next, from its own last listing of a project, which others may have made stale.
import { KiB } from "../../shared/base/limits.ts";
import { submissionFor } from "../support/job-calls.ts";
import { remember, textOf } from "./contents.ts";
import { listChanges, UNDO_ACTIONS } from "./parts/undo.ts";

const PATHS = ["a.sv", "b.sv", "rtl/c.sv", "rtl/d.sv", "rtl/core/e.sv", "tb/f.sv", "tb/g.sv"];
/** Edits go to the first line or the third, so that an undo can merge them. */
const moduleText = (name, lines) =>
  `module ${name}; endmodule\n// ${name}\n// ${name} notes\n${"// é filler\n".repeat(lines)}`;
/** Many paths share these. One spans chunks, and one the pieces of a download. */
const SHARED = [moduleText("tiny", 0), moduleText("small", 9), moduleText("chunked", 6 * KiB)];
const LARGE = moduleText("large", 45 * KiB);

function newText(random) {
  const own = moduleText(random.word(), random.below(4));
  const text = random.weighted([
    [70, own],
    [29, random.pick(SHARED)],
    [1, LARGE],
  ]);
  remember(text);
  return text;
}

/** One change that is valid on `files`, as `workspace.files.apply` takes it. */
function newChange(random, files, op, path = random.pick(PATHS)) {
  const fileVersion = files[path] ?? null;
  if (!fileVersion || op === "write") return { op: "write", path, fileVersion, content: newText(random) };
  const newPath = random.pick(PATHS.filter((each) => !files[each]));
  if (op === "rename" && newPath) return { op, path, fileVersion, newPath };
  if (op !== "edit" || textOf(fileVersion)?.length > KiB) return { op: "delete", path, fileVersion };
  const edit = random.chance(0.5)
    ? { oldText: "endmodule", newText: `wire ${random.word()}; endmodule` }
    : { oldText: "notes", newText: `${random.word()} notes` };
  return { op, path, fileVersion, edits: [edit] };
}

const changeOne =
  (wanted) =>
  ({ random, view, change }) => {
    const { op, ...args } = newChange(random, view.files, wanted);
    if (op === "edit") return change("workspace.files.edit", args);
    return change(`workspace.files.${op}`, { ...args, manifestVersion: view.manifestVersion });
  };

/** Leaves more in the change log than one page of a backup holds. */
export async function writeMuch({ view, change }, path = PATHS[0]) {
  let fileVersion = view.files[path] ?? null;
  for (const name of ["large0", "large1", "large2", "large3"]) {
    const content = moduleText(name, 45 * KiB);
    await change("workspace.files.apply", { changes: [{ op: "write", path, fileVersion, content }] });
    fileVersion = remember(content);
  }
}

function changeMany({ random, view, change }) {
  const paths = new Set([random.pick(PATHS), random.pick(PATHS), random.pick(PATHS)]);
  const changes = [...paths].map((path) =>
    newChange(random, view.files, random.pick(["write", "edit", "rename", "delete"]), path),
  );
  return change("workspace.files.apply", { changes });
}

function appendDiagnostic({ random, change }) {
  const record = { severity: "error", source: "lint", code: "E1", message: random.word() };
  return change("diagnostics.append", {
    records: [{ ...record, id: random.uuid(), time: "2026-01-01T00:00:00Z" }],
  });
}

/** Jobs add records too, which the model leaves out. */
const searchDiagnostics = ({ call }) => call("diagnostics.search", { source: "lint", limit: 40 });

async function deleteDiagnostics(client) {
  const { records, highWatermark, nextCursor } = await searchDiagnostics(client);
  if (nextCursor !== null) return;
  client.view.diagnostics = records.map(({ id }) => id);
  await client.change("diagnostics.delete", { highWatermark });
}

async function runJob({ random, view, call, change }) {
  const top = /module (\w+)/.exec(textOf(random.pick(Object.values(view.files))) ?? "module none")[1];
  const estimate = await call("jobs.estimate", { top, operation: random.pick(["analyze", "synthesize"]) });
  if (!estimate.offers?.length) return;
  const jobId = random.uuid();
  if ((await call("jobs.submit", { ...submissionFor(estimate), jobId })).error) return;
  if (random.chance(0.3)) await change("jobs.cancel", { jobId });
  if (random.chance(0.4)) await call("jobs.status", { jobId, waitSeconds: 0.1 });
}

const protect = ({ ask }) => ask("admin.projects.nda", { protected: true });

/** Chance alone seldom puts protection between an archive's steps. */
const protectDuringDownload = (client) => Promise.all([client.ask("download.archive"), protect(client)]);

const somePath = ({ random, view }) => ({ path: random.pick(Object.keys(view.files)) ?? "a.sv" });
const someScope = (client) => ({ paths: [client.random.chance(0.6) ? "." : somePath(client).path] });

/** Together they show all that the model holds. */
export const FULL_READING = [
  ({ ask }) => ask("download.archive"),
  ({ call }) => call("git.status"),
  ({ call }) => call("git.history", { limit: 10 }),
  searchDiagnostics,
  listChanges,
];

/** Each with its weight. */
export const ACTIONS = [
  [10, changeOne("write")],
  [10, changeOne("edit")],
  [4, changeOne("rename")],
  [3, changeOne("delete")],
  [10, changeMany],
  [6, (client) => client.ask("workspace.files.read", somePath(client))],
  [3, (client) => client.ask("download.file", somePath(client))],
  [6, (client) => client.change("git.stage", someScope(client))],
  [1, (client) => client.change("git.unstage", someScope(client))],
  [5, ({ random, change }) => change("git.commit", { message: random.word() })],
  [5, appendDiagnostic],
  [1, deleteDiagnostics],
  [7, runJob],
  ...UNDO_ACTIONS,
  ...FULL_READING.map((read) => [2, read]),
  // Admin operations keep no receipt, so they are sent once.
  [1, protect],
  [1, protectDuringDownload],
  [0.6, ({ ask, project }) => ask("admin.projects.reset", { confirm: project.slug })],
];

export const DELETION = [0.2, ({ random, ask }) => ask("projects.delete", {}, random.uuid())];

/** What the policy denies now and then. */
export const DENIABLE = [
  "workspace.files.read",
  "workspace.files.write",
  "workspace.files.apply",
  "workspace.changes.undo",
  "git.commit",
  "jobs.status",
  "diagnostics.append",
];
