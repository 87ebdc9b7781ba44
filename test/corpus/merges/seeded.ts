// Small histories in which two branches get in each other's way, the same for each seed.
import { seeded } from "./history.ts";

const FOLDERS = ["", "", "rtl/", "rtl/", "rtl/core/", "tb/", "ip/", "ip/core/", "doc/"];
const NAMES = ["a.v", "b.v", "c.v", "top.sv", "rom.hex", "log.txt", "core", "ip"];
const RULES = [
  "*.hex binary",
  "*.txt merge=union",
  "a.v -merge",
  "rtl/** merge=binary",
  "[attr]generated -merge -diff",
  "b.v generated",
  "*.v merge",
  "*.v !merge",
  '"c.v" merge=union conflict-marker-size=9',
  "/core/*.v binary merge=text",
  "* text=auto",
  "?.v -diff",
  "rtl/ binary",
];

/** Gives commits for `importCommits`. The branches to merge are `SEED/ours` and `SEED/theirs`. */
export const seededHistory = (seed) => (seed % 10 === 9 ? crowded(seed) : tangled(seed));

/** Copies and near copies in many folders, which one side moves. Only Git's order decides where an edit lands. */
function crowded(seed) {
  const { below, pick, oneIn } = seeded(seed);
  const folders = Array.from({ length: pick([3, 10, 70]) }, () => `${pick(["", "", "ip/"])}u${below(999)}/`);
  const [moved, likeness] = [folders.map((folder) => `new${below(9)}${folder}`), pick([1, 3, 1000])];
  const variant = (content) => (oneIn(likeness) ? `${content}// ${below(3)}\n` : content);
  const text = Array.from({ length: 9 }, (_, at) => `wire w${at};\n`).join("");
  const base = new Map(
    folders.flatMap((folder) =>
      NAMES.slice(below(3), 3).map((name) => [folder + name, { content: variant(text) }]),
    ),
  );
  const [mover, editor] = [new Map(base), new Map(base)];
  for (const [path, { content }] of base) {
    if (oneIn(folders.length)) editor.set(path, { content: `// ${path}\n${content}` });
    if (oneIn(4)) continue;
    const name = oneIn(3) ? `x${below(99)}.v` : path.split("/").at(-1);
    const place = oneIn(4) ? pick(moved) : moved[folders.findIndex((folder) => path.startsWith(folder))];
    if (mover.has(place + name)) continue;
    mover.delete(path);
    mover.set(place + name, { content: variant(content) });
  }
  const [ours, theirs] = oneIn(2) ? [mover, editor] : [editor, mover];
  return Object.entries({ base, ours, theirs }).map(([name, files]) => ({
    name: `${seed}/${name}`,
    files,
    parents: name === "base" ? [] : [`${seed}/base`],
  }));
}

function tangled(seed) {
  const { below, pick, oneIn } = seeded(seed);
  // Few places and much copying make ties and clashes.
  const folders = FOLDERS.filter(() => !oneIn(3)).concat("");
  const names = NAMES.slice(0, oneIn(4) ? 8 : 6);
  const end = oneIn(6) ? "\r\n" : "\n";
  const line = () => (oneIn(4) ? pick(["end", "", "begin"]) : `wire w${below(1000)};`) + end;
  const text = () => Array.from({ length: 4 + below(24) }, line).join("") + (oneIn(8) ? "endmodule" : "");
  const hash = () => String(1 + below(9)).repeat(40);

  function edited(content) {
    const lines = content.split(/(?<=\n)/);
    const size = oneIn(6) ? lines.length >> 1 : 2;
    lines.splice(below(lines.length + 1), below(size + 1), ...Array.from({ length: below(size + 1) }, line));
    return lines.join("");
  }
  function newFile(files) {
    const other = pick([...files.values(), undefined]);
    if (other && oneIn(4)) return oneIn(2) ? other : changed(other);
    if (oneIn(12)) return { content: `\0${text()}` };
    if (oneIn(14)) return { mode: "120000", content: `target${below(3)}` };
    if (oneIn(20)) return { mode: "160000", content: hash() };
    return { mode: oneIn(8) ? "100755" : "100644", content: oneIn(25) ? "" : text() };
  }
  function changed({ mode, content }) {
    if (mode === "160000") return { mode, content: hash() };
    return { mode, content: mode === "120000" ? `target${below(9)}` : edited(content) };
  }
  function put(files, path, file) {
    for (const other of files.keys())
      if (other.startsWith(`${path}/`) || path.startsWith(`${other}/`)) files.delete(other);
    files.set(path, file);
  }
  const newPath = () => pick(folders) + pick(names);

  function change(files) {
    const [path, file] = pick([...files].filter(([each]) => !each.endsWith(".gitattributes"))) ?? [];
    const kind = path ? below(20) : 0;
    if (kind < 3) put(files, newPath(), newFile(files));
    else if (kind < 11) files.set(path, changed(file));
    else if (kind < 12) files.delete(path);
    else if (kind < 13) files.set(path, oneIn(3) ? newFile(files) : withOtherMode(file));
    else if (kind < 18) {
      files.delete(path);
      put(
        files,
        oneIn(2) ? newPath() : pick(folders) + path.split("/").at(-1),
        oneIn(2) ? file : changed(file),
      );
    } else {
      const [from, to] = [path.slice(0, path.indexOf("/") + 1), pick([...folders, "new/", "old/"])];
      const moved = [...files].filter(([each]) => from && each.startsWith(from));
      for (const [each] of moved) files.delete(each);
      for (const [each, one] of moved)
        put(files, (oneIn(8) ? "other/" : to) + each.slice(from.length), oneIn(3) ? changed(one) : one);
    }
  }
  function after(files, most) {
    const next = new Map(files);
    for (let count = 1 + below(most); count > 0; count--) change(next);
    return next;
  }
  /** Somebody's resolution of a merge: mostly each side's changes, with ours where they meet. */
  function resolved(base, ours, theirs) {
    const files = new Map(ours);
    for (const path of new Set([...base.keys(), ...theirs.keys()])) {
      if (theirs.get(path) === base.get(path) || (ours.get(path) !== base.get(path) && oneIn(2))) continue;
      if (theirs.has(path)) put(files, path, theirs.get(path));
      else files.delete(path);
    }
    return files;
  }

  const commits = [];
  const sameTime = oneIn(2);
  function commit(name, files, ...parents) {
    const time = sameTime ? 0 : commits.length + below(3);
    commits.push({ name: `${seed}/${name}`, files, time, parents: parents.map((parent) => parent.name) });
    return commits.at(-1);
  }
  const first = new Map();
  for (let count = 2 + below(12); count > 0; count--) put(first, newPath(), newFile(first));
  for (const folder of ["", "rtl/"]) {
    const content = Array.from({ length: 1 + below(5) }, () => `${pick(RULES)}\n`).join("");
    if (oneIn(4)) put(first, `${folder}.gitattributes`, { content });
  }

  let base = commit("base", first);
  const [rounds, most] = [pick([0, 0, 0, 1, 1, 2]), pick([1, 2, 3, 6])];
  let tips = Array.from({ length: rounds && oneIn(4) ? 3 : 2 }, (_, at) =>
    commit(`0-${at}`, after(first, most), base),
  );
  for (let round = 1; round <= rounds; round++) {
    const previous = tips;
    tips = previous.map((tip, at) => {
      const others = previous.filter((other) => other !== tip);
      const files = others.reduce((merged, other) => resolved(base.files, merged, other.files), tip.files);
      return commit(`${round}-${at}`, oneIn(2) ? files : after(files, 1), tip, ...others);
    });
    [base] = previous;
  }
  for (const [at, name] of ["ours", "theirs"].entries())
    commit(name, rounds && oneIn(2) ? after(tips[at].files, most) : tips[at].files, tips[at]);
  return commits;
}

const withOtherMode = (file) =>
  /^1[26]/.test(file.mode) ? file : { ...file, mode: file.mode === "100755" ? "100644" : "100755" };
