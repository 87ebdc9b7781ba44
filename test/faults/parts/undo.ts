// The change log and undo, as the clients of `calls` use them and as the model has them.
import { sha256 } from "../../../shared/base/hash.ts";
import { remember, textOf } from "../contents.ts";

const LISTED = 6;
const CONFLICT = Symbol("conflict");

/** The log is its newest change, which leads to the others. A state's JSON holds only its digest. */
export function logged({ files: old, log }, now) {
  const files = Object.keys({ ...old, ...now })
    .filter((path) => old[path] !== now[path])
    .toSorted()
    .map((path) => ({ path, before: old[path] ?? null, after: now[path] ?? null }));
  if (files.length === 0) return log;
  const digest = sha256(JSON.stringify([log, files]));
  return { files, digest, previous: log, toJSON: () => digest };
}

function* changesIn(log) {
  for (let change = log; change; change = change.previous) yield change;
}

export const versionsIn = (log) =>
  changesIn(log).flatMap(({ files }) => files.map(({ before }) => before).filter(Boolean));

/** A file that went and one that came are a rename if they alone share their content. */
function renamesOf({ files }) {
  const ends = files.filter(({ before, after }) => !before || !after);
  const pairs = Map.groupBy(ends, ({ before, after }) => before ?? after)
    .values()
    .filter((alike) => alike.length === 2)
    .map((alike) => [alike.find(({ before }) => before)?.path, alike.find(({ after }) => after)?.path]);
  return new Map(pairs.filter(([from, to]) => from && to));
}

/** Texts of different modules differ in each of their first lines, so only edits of one module merge. */
function reverted(current, before, after) {
  if (current === after || current === before) return before;
  const [ours, theirs, base] = [current, before, after].map((version) => textOf(version).split("\n"));
  if (ours[1] !== base[1] || theirs[1] !== base[1]) return CONFLICT;
  const lines = base.map((line, at) =>
    ours[at] === line ? theirs[at] : [line, ours[at]].includes(theirs[at]) ? ours[at] : CONFLICT,
  );
  return lines.includes(CONFLICT) ? CONFLICT : remember(lines.join("\n"));
}

function wasMadeAnew(path, later) {
  let deleted;
  for (const change of later.toReversed()) {
    const file = change.files.find((each) => each.path === path);
    if (file && !file.after) deleted = renamesOf(change).has(path) ? undefined : file.before;
    else if (file && !file.before && deleted && deleted !== file.after) return true;
  }
  return false;
}

/** Pairs of a path and the version that it gets, which is undefined for none. */
function* takeBack(files, change, later) {
  const renames = renamesOf(change);
  const moved = (path) => later.reduceRight((place, each) => renamesOf(each).get(place) ?? place, path);
  const placeOf = (path) => [path, moved(path)].find((place) => files[place]);
  const isAtBoth = (path) => moved(path) !== path && files[path] && files[moved(path)];
  for (const { path, before, after } of change.files) {
    if (after && isAtBoth(path)) yield [path, CONFLICT];
    else if (renames.has(path)) {
      const [target, place] = [renames.get(path), placeOf(renames.get(path))];
      if (place ? place === path : files[path] === before) continue;
      if (files[target] !== before && wasMadeAnew(target, later)) yield [target, CONFLICT];
      yield [
        target,
        place === target && (files[path] ?? files[target]) === files[target] ? undefined : CONFLICT,
      ];
      yield [path, files[target]];
    } else if (!after) {
      if (files[path] !== before) yield [path, files[path] ? CONFLICT : before];
    } else if (before) {
      const place = placeOf(path);
      yield place ? [place, reverted(files[place], before, after)] : [path, CONFLICT];
    } else if (placeOf(path) && !renames.values().some((target) => target === path)) {
      yield [path, files[path] === after ? undefined : CONFLICT];
    }
  }
}

/** The model learns a change's ID from the listing in which a client chooses it, and keeps it in `named`. */
export const UNDO_RULES = {
  "workspace.changes.list"({ log, named }, { limit }, { chosen }, result) {
    const changes = changesIn(log).take(limit).toArray();
    const id = result?.changes[chosen]?.changeId;
    return {
      shows: { changes: changes.map(({ files }) => ({ files })) },
      change: id && { named: { ...named, [id]: changes[chosen]?.digest } },
    };
  },
  "workspace.changes.undo"({ files, log, named }, { changeId }) {
    const changes = [...changesIn(log)];
    const at = changes.findIndex(({ digest }) => digest === named[changeId]);
    if (at < 0) return { codes: ["NOT_FOUND"] };
    const steps = [...takeBack(files, changes[at], changes.slice(0, at))];
    const wanted = Object.fromEntries(steps);
    if (Object.keys(wanted).length < steps.length || Object.values(wanted).includes(CONFLICT))
      return { codes: ["FILE_VERSION_CONFLICT"] };
    const fileCount = steps.filter(([path, version]) => files[path] !== version).length;
    return { change: { files: { ...files, ...wanted } }, shows: { fileCount } };
  },
  "admin.projects.clear-changes": () => ({ change: { log: null, named: {} } }),
};

export function listChanges({ view, call }, chosen) {
  view.chosen = chosen;
  return call("workspace.changes.list", { limit: LISTED });
}

async function undo(client) {
  const chosen = client.random.below(LISTED);
  const changeId = (await listChanges(client, chosen)).changes?.[chosen]?.changeId;
  if (changeId) await client.change("workspace.changes.undo", { changeId });
}

export const UNDO_ACTIONS = [
  [8, undo],
  [0.3, ({ ask }) => ask("admin.projects.clear-changes")],
];
