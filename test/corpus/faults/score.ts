// Where a fault stands among the rows of `waves.compare`.

const MEASURES = [
  { title: "file in 3", of: "file", rows: 3, target: 0.9 },
  { title: "line in 3", of: "line", rows: 3, target: 0.7 },
  { title: "file first", of: "file", rows: 1 },
  { title: "line first", of: "line", rows: 1 },
];

/** The number of the first row that names the fault's file, and its line. Infinity if none does. */
export function ranksOf({ path, line }, differences) {
  const rank = (matches) => differences.findIndex(matches) + 1 || Infinity;
  return {
    file: rank((row) => row.path === path),
    line: rank((row) => row.path === path && row.line === line),
  };
}

const hits = (faults, { of, rows }) => faults.filter(({ ranks }) => ranks[of] <= rows).length;

export const meetsTargets = (faults) =>
  MEASURES.every((measure) => hits(faults, measure) >= (measure.target ?? 0) * faults.length);

/** A row for each pair of a name and its faults. */
export function table(title, groups) {
  const share = (faults, measure) =>
    `${hits(faults, measure)} (${Math.round((100 * hits(faults, measure)) / faults.length)}%)`;
  return [
    [title, "faults", ...MEASURES.map((measure) => measure.title)],
    ...groups.map(([name, faults]) => [name, faults.length, ...MEASURES.map((each) => share(faults, each))]),
  ]
    .map(([name, ...cells]) => name.padEnd(14) + cells.map((cell) => `${cell}`.padStart(12)).join(""))
    .join("\n");
}

export function describeMiss({ design, kind, path, line, from, to, text, jobId, ranks, differences, error }) {
  const rows = differences
    .slice(0, 5)
    .map(
      (row) => `${row.path}:${row.line}  ${row.signal} at ${row.time} is ${row.value}, not ${row.expected}`,
    );
  const later = Number.isFinite(ranks.line) ? ` (it is row ${ranks.line})` : "";
  return [
    `Missed the ${ranks.file > 3 ? "file" : "line"}${later}: ${design}, ${kind}, "${from}" to "${to}", job ${jobId}`,
    `${path}:${line}  ${text}`,
    ...(rows.length > 0 ? rows : [error ?? "No differences."]).map((row) => `  ${row}`),
  ].join("\n  ");
}
