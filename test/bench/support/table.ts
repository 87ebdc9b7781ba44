// A row has a `name`, the figures `measured` and `against`, their `unit`, a bound on their ratio
// (`atLeast` or `atMost`) and perhaps a `note`.

const ratioOf = ({ measured, against }) => measured / against;

export const isMet = (row) => ratioOf(row) >= (row.atLeast ?? 0) && ratioOf(row) <= (row.atMost ?? Infinity);

const figure = (value, unit) => `${value.toLocaleString("en-US", { maximumSignificantDigits: 3 })} ${unit}`;

/** In Markdown, so that it can go into docs/contributors/performance.md as it is. */
export function table(rows) {
  const heading = ["benchmark", "measured", "against", "ratio", "target", "result"];
  const body = rows.map((row) => [
    row.name,
    figure(row.measured, row.unit),
    figure(row.against, row.unit),
    ratioOf(row).toFixed(2),
    row.atLeast ? `≥ ${row.atLeast}` : `≤ ${row.atMost}`,
    isMet(row) ? "met" : "missed",
  ]);
  const widths = heading.map((_, column) => Math.max(...[heading, ...body].map((row) => row[column].length)));
  return [heading, widths.map((width) => "-".repeat(width)), ...body]
    .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`)
    .join("\n");
}
