// Compares outcomes with labels. A row is one case: { name, repository, seed, label, outcome, summary, fault }.
const LEAST_CLEAN_SHARE = 0.95;

const isFalsePass = ({ label, outcome }) => outcome === "passed" && label !== "passed";
const isFalseFailure = ({ label, outcome }) => outcome === "failed" && label === "passed";
const isUndecidedFailure = ({ label, outcome }) =>
  label === "failed" && outcome !== "failed" && outcome !== "passed";

export function score(rows) {
  const clean = rows.filter(({ seed }) => seed === 0);
  const figures = {
    testbenches: clean.length,
    authors: new Set(rows.map(({ repository }) => repository.split("/")[0])).size,
    cases: rows.length,
    falsePasses: rows.filter(isFalsePass).length,
    falseFailures: rows.filter(isFalseFailure).length,
    undecidedFailures: rows.filter(isUndecidedFailure).length,
    cleanPasses: clean.filter(({ outcome }) => outcome === "passed").length,
  };
  const share = figures.cleanPasses / figures.testbenches;
  return {
    ...figures,
    share,
    isMet: figures.falsePasses + figures.falseFailures === 0 && share >= LEAST_CLEAN_SHARE,
  };
}

export function describeDisagreement(row) {
  const kind = isFalsePass(row) ? "FALSE PASS" : isFalseFailure(row) ? "FALSE FAILURE" : "Differs";
  const fault = row.fault ? `\n  Fault: ${row.fault}` : "";
  return `${kind}: ${row.name} is labelled ${row.label}, and Bondpad says ${row.outcome}.${fault}\n  ${row.summary}`;
}

/** In Markdown, so that it can go into docs/contributors/accuracy.md as it is. */
export function table(scores) {
  const columns = {
    testbenches: (each) => each.testbenches,
    authors: (each) => each.authors,
    cases: (each) => each.cases,
    "false passes": (each) => each.falsePasses,
    "false failures": (each) => each.falseFailures,
    "failures left unclear": (each) => each.undecidedFailures,
    "clean ones that pass": (each) => `${each.cleanPasses} (${(100 * each.share).toFixed(1)}%)`,
  };
  const heading = ["group", ...Object.keys(columns)];
  const body = scores.map(([group, each]) => [group, ...Object.values(columns).map((cell) => cell(each))]);
  return [heading, heading.map(() => "---"), ...body].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
