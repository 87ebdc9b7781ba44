// One project, as a plain value that calls change one at a time. It knows nothing of receipts, objects or faults.
import { isDeepStrictEqual } from "node:util";
import { edited, remember, textOf } from "./contents.ts";
import { treeId } from "./git.ts";
import { logged, UNDO_RULES } from "./parts/undo.ts";

/** `files`, `index` and `head` map paths to versions. `kept` holds the versions that were ever committed. `log` and `named` are undo's. */
export const EMPTY = {
  generation: 1,
  isProtected: false,
  isDeleted: false,
  files: {},
  index: {},
  head: {},
  kept: [],
  commits: [],
  diagnostics: [],
  log: null,
  named: {},
};

const refused = (...codes) => ({ codes });
const sorted = (files) =>
  Object.fromEntries(
    Object.entries(files)
      .filter(([, version]) => version)
      .toSorted(([a], [b]) => (a < b ? -1 : 1)),
  );
const listed = (files) => Object.entries(files).map(([path, version]) => ({ path, version }));
const differing = (a, b) => Object.keys(sorted({ ...a, ...b })).filter((path) => a[path] !== b[path]);
const kindOf = (before, after, added) =>
  before === after ? null : !before ? added : after ? "modified" : "deleted";

function changeFiles(state, changes) {
  const files = { ...state.files };
  for (const { op, path, fileVersion, content, edits, newPath } of changes) {
    if ((files[path] ?? null) !== fileVersion) return refused("FILE_VERSION_CONFLICT", "FILE_NOT_FOUND");
    if (files[newPath]) return refused("PATH_CONFLICT");
    if (op === "write") files[path] = remember(content);
    else if (op === "edit") files[path] = edited(fileVersion, edits[0]);
    else delete files[path];
    if (op === "rename") files[newPath] = fileVersion;
  }
  return { change: { files } };
}

const changeFile = (op) => (state, args, basis) => {
  const outcome = changeFiles(state, [{ op, ...args }]);
  const isStale = args.manifestVersion && !isDeepStrictEqual(basis.files, state.files);
  return isStale && !outcome.codes?.includes("FILE_VERSION_CONFLICT")
    ? refused("MANIFEST_CONFLICT")
    : outcome;
};

const readFile = ({ files }, { path }) =>
  files[path] ? { shows: { version: files[path] } } : refused("FILE_NOT_FOUND");

/** Copies entries into the index. */
const indexFrom =
  (source) =>
  (state, { paths: [scope] }) => {
    if (scope !== "." && !(state.files[scope] ?? state.index[scope] ?? state.head[scope]))
      return refused("FILE_NOT_FOUND");
    const paths = differing(state.index, state[source]).filter((path) => scope === "." || path === scope);
    const entries = Object.fromEntries(paths.map((path) => [path, state[source][path]]));
    return { change: { index: sorted({ ...state.index, ...entries }) }, shows: { changed: paths.length } };
  };

/** The ledger's check follows jobs. Here they only have to pass the guard. */
const jobCall =
  (...codes) =>
  () => ({ codes, isTransient: true });

/**
 * Each gives the `change` that it makes and what its result `shows`, or the `codes` that it may be refused with.
 * A `manifestVersion` or a `highWatermark` stands for the listing that it came with, which is the call's `basis`.
 */
const RULES = {
  "workspace.files.write": changeFile("write"),
  "workspace.files.edit": changeFile("edit"),
  "workspace.files.rename": changeFile("rename"),
  "workspace.files.delete": changeFile("delete"),
  "workspace.files.apply": (state, { changes }) => changeFiles(state, changes),
  "workspace.files.list": ({ files, generation }) => ({ shows: { files: listed(files), generation } }),
  "workspace.files.read": (state, args) => ({
    ...readFile(state, args),
    holds: ({ version, content, nextOffset }) =>
      content === textOf(version).slice(0, nextOffset ?? undefined),
  }),
  "download.file": readFile,
  "download.archive": ({ files }) => ({ shows: { files: listed(files) } }),
  ...UNDO_RULES,

  "git.stage": indexFrom("files"),
  "git.unstage": indexFrom("head"),
  "git.commit"({ index, head, kept, commits }, { message }) {
    const changed = differing(index, head).length;
    if (changed === 0) return refused("GIT_CONFLICT");
    const versions = [...new Set([...kept, ...Object.values(index)])];
    return { change: { head: index, kept: versions, commits: [message, ...commits] }, shows: { changed } };
  },
  "git.history": ({ commits }, { limit }) => ({
    shows: { commits: commits.slice(0, limit).map((subject) => ({ subject })) },
  }),
  "git.clone": ({ commits, head }) => ({
    shows: { subjects: commits },
    holds: ({ tree }) =>
      commits.length === 0 ||
      tree === treeId(Object.entries(head).map(([path, version]) => [path, Buffer.from(textOf(version))])),
  }),
  "git.status"({ files, index, head }) {
    const entries = Object.keys(sorted({ ...files, ...index, ...head })).map((path) => ({
      path,
      index: kindOf(head[path], index[path], "added"),
      worktree: kindOf(index[path], files[path], "untracked"),
    }));
    return { shows: { entries: entries.filter((entry) => entry.index ?? entry.worktree) } };
  },

  "diagnostics.append": ({ diagnostics }, { records: [{ id }] }) => ({
    change: { diagnostics: [id, ...diagnostics] },
    shows: { appendedIds: [id] },
  }),
  "diagnostics.search": ({ diagnostics }, { limit }) => ({
    shows: { records: diagnostics.slice(0, limit).map((id) => ({ id })) },
  }),
  "diagnostics.delete": ({ diagnostics }, _, basis) => ({
    change: { diagnostics: diagnostics.filter((id) => !basis.diagnostics.includes(id)) },
  }),

  "jobs.estimate": jobCall("NOT_FOUND", "INVALID_ARGUMENT"),
  "jobs.submit": jobCall("ESTIMATE_STALE", "INSUFFICIENT_CREDITS"),
  "jobs.status": jobCall(),
  "jobs.cancel": jobCall(),

  "admin.projects.nda": () => ({ change: { isProtected: true } }),
  "console.unprotect": () => ({ change: { isProtected: false } }),
  "admin.projects.reset": ({ generation, isProtected }) => ({
    change: { ...EMPTY, generation: generation + 1, isProtected },
    shows: { generation: generation + 1 },
  }),
  "admin.backup": (state) => ({ change: { backup: { ...state, backup: undefined } } }),
  "admin.restore": ({ backup, generation, isProtected }, _, __, result) => ({
    change: { ...backup, generation: result.generation, isProtected: isProtected || backup.isProtected },
    holds: () =>
      result.generation > generation && result.ndaProtected === (isProtected || backup.isProtected),
  }),
  "projects.delete": () => ({ change: { isDeleted: true } }),
};

export const isModelled = ({ name }) => name in RULES;
export const isGuarded = ({ name }) => !/^(?:admin|console|projects)\./.test(name);

function predict(state, call, result) {
  const { name, args, basis } = call;
  if (state.isDeleted)
    return { codes: ["PROJECT_DELETING", "PROJECT_NOT_FOUND"], isTransient: name === "projects.delete" };
  if (state.isProtected && isGuarded(call)) return refused("NDA_PROJECT_PROTECTED");
  if ((args.generation ?? state.generation) !== state.generation) return refused("GENERATION_CONFLICT");
  return RULES[name](state, args, basis, result);
}

/** Whether a value has all that a pattern has. Lists must be as long. */
function matches(value, pattern) {
  if (typeof pattern !== "object" || pattern === null) return value === pattern;
  if (Array.isArray(pattern) && value?.length !== pattern.length) return false;
  return Object.entries(pattern).every(([field, part]) => matches(value?.[field], part));
}

/** The state after a call, or undefined if the call could not have had this outcome in this state. */
export function after(state, call, { result, refusal }) {
  const {
    change,
    shows = {},
    holds = () => true,
    codes,
    isTransient = !codes,
  } = predict(state, call, result);
  if (refusal) return codes?.includes(refusal) ? state : undefined;
  if (!isTransient || (result && !(matches(result, shows) && holds(result)))) return undefined;
  if (!change) return state;
  const isSaving = change.files && !("log" in change);
  return {
    ...state,
    ...change,
    ...(isSaving && { files: sorted(change.files), log: logged(state, change.files) }),
  };
}
