// A run as a JUnit file, with a case for each target.
import type { RunReport } from "../../shared/tests/report.ts";
import { printable } from "../base/terminal.ts";

interface Case {
  name: string;
  /** A case without one has passed. */
  element?: "failure" | "error" | "skipped";
  message: string;
  details?: string[];
}

const WHOLE_RUN = "(the run)";
const ELEMENTS = {
  passed: undefined,
  failed: "failure",
  unclear: "error",
  not_run: "error",
  pending: "error",
} as const;

/** XML has no way to write most control characters, half a surrogate pair, U+FFFE or U+FFFF. */
const escaped = (text: string) =>
  printable(text.toWellFormed().replaceAll(/[\t\r\n]+/g, " "))
    .replaceAll(/[\ufffe\uffff]/g, "\ufffd")
    .replaceAll(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

export function junitOf({ results, leftOut = [], passed, summary }: RunReport): string {
  const cases: Case[] = [
    ...results.map(({ target, outcome, summary: message, failedCases = [] }) => ({
      name: target,
      element: ELEMENTS[outcome],
      message,
      details: failedCases.map((each) => `${each.name}: ${each.message}`),
    })),
    ...leftOut.map(({ target, needs }): Case => ({
      name: target,
      element: "skipped",
      message: `Needs ${needs.join(", and ")}.`,
    })),
  ];
  // A run can lack a verdict though no target went wrong, as when nothing ran. Its file must not look green.
  if (passed !== true && results.every(({ outcome }) => outcome === "passed"))
    cases.push({ name: WHOLE_RUN, element: "error", message: summary });
  return documentOf(cases);
}

export const junitOfError = (message: string): string =>
  documentOf([{ name: WHOLE_RUN, element: "error", message }]);

function documentOf(cases: Case[]): string {
  const count = (wanted: Case["element"]) => cases.filter(({ element }) => element === wanted).length;
  const totals = `tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite name="bondpad" ${totals} skipped="${count("skipped")}">`,
    ...cases.map(caseOf),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}

function caseOf({ name, element, message, details = [] }: Case): string {
  const text = [message, ...details].map(escaped).join("\n");
  const content = element
    ? `<${element} message="${escaped(message)}">${text}</${element}>`
    : `<system-out>${text}</system-out>`;
  return `    <testcase classname="bondpad" name="${escaped(name)}">${content}</testcase>`;
}
