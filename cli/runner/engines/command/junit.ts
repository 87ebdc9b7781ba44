// Reads the test cases out of a JUnit file.
import { stripVTControlCharacters } from "node:util";
import { XMLParser, XMLValidator } from "fast-xml-parser";
import * as z from "zod/mini";
import { clip, decodeLeniently } from "../../../../shared/base/text.ts";

export interface TestCase {
  name: string;
  outcome: "passed" | "failed" | "skipped";
  message: string;
}

const parser = new XMLParser({
  ignoreAttributes: false,
  ignoreDeclaration: true,
  ignorePiTags: true,
  removeNSPrefix: true,
  alwaysCreateTextNode: true,
  parseTagValue: false,
  // A file's own entities could expand without end. The standard ones are decoded where a text is shown.
  processEntities: false,
  stopNodes: ["*.system-out", "*.system-err"],
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
});

const element = z.record(z.string(), z.unknown());
type Element = z.output<typeof element>;
const elements = z.array(element);
const children = (parent: Element, ...names: string[]) =>
  names.flatMap((name) => elements.safeParse(parent[name]).data ?? []);

/** The cases, or what is wrong with the file, as the end of a sentence about it. */
export function readJUnit(bytes: Uint8Array): TestCase[] | string {
  const text = decodeLeniently(bytes).trim();
  if (text === "") return "is empty";
  // The parser alone accepts a file that was cut short, and would miss the failures after the cut.
  // oxlint-disable-next-line typescript/no-deprecated -- its successor is a package of its own
  const validity = XMLValidator.validate(text);
  if (validity !== true)
    return `is not well-formed XML (line ${validity.err.line}: ${clip(validity.err.msg)})`;
  try {
    const suites = children(element.parse(parser.parse(text)), "testsuites", "testsuite");
    if (suites.length === 0) return "is not JUnit, for it has no <testsuite>";
    const cases = suites.flatMap(casesIn);
    const isShort = cases.every(({ outcome }) => outcome !== "failed") && suites.some(lacksCases);
    return isShort ? "counts more tests than it lists" : cases;
  } catch {
    return "is XML that cannot be read";
  }
}

function casesIn(suite: Element): TestCase[] {
  const cases = [
    ...children(suite, "testcase").map(readCase),
    ...children(suite, "testsuite", "testsuites").flatMap(casesIn),
  ];
  // A suite that breaks down outside its cases says so in an element of its own, or only in its counts.
  const [problem] = children(suite, "failure", "error");
  const counted = Number(suite["@_failures"] ?? 0) + Number(suite["@_errors"] ?? 0);
  if (!problem && !(counted > 0 && cases.every(({ outcome }) => outcome !== "failed"))) return cases;
  const message = problem ? messageOf(problem) : "The suite counts failures or errors, and names none.";
  return [...cases, { name: textOf(suite, "@_name") || "the suite", outcome: "failed", message }];
}

/** Some writers count the cases that they skip, and do not list them. */
function lacksCases(suite: Element): boolean {
  const [tests = 0, skipped = 0, disabled = 0] = ["tests", "skipped", "disabled"].map((name) =>
    Number(suite[`@_${name}`] ?? 0),
  );
  return (
    tests - skipped - disabled > casesIn(suite).length ||
    children(suite, "testsuite", "testsuites").some(lacksCases)
  );
}

function readCase(testCase: Element): TestCase {
  const name = [textOf(testCase, "@_classname"), textOf(testCase, "@_name")].filter(Boolean).join(".");
  // GoogleTest has both attributes, as in status="run" result="skipped".
  const status = `${textOf(testCase, "@_status")} ${textOf(testCase, "@_result")}`.trim();
  const [problem] = children(testCase, "failure", "error");
  if (problem || /\b(?:fail|error)/i.test(status))
    return { name, outcome: "failed", message: problem ? messageOf(problem) : status };
  const isSkipped = children(testCase, "skipped").length > 0 || /\b(?:skip|notrun|disabled)/i.test(status);
  return { name, outcome: isSkipped ? "skipped" : "passed", message: "" };
}

/** cocotb 2 has attributes of its own. pytest's message can be as vague as "collection failure". */
function messageOf(problem: Element): string {
  const said = ["@_error_type", "@_error_msg", "@_message", "@_msg"].map((key) => textOf(problem, key));
  const body = textOf(problem, "#text");
  const message = said.filter(Boolean).join(": ") || body;
  const cause = [...body.matchAll(/^E +(\w*(?:Error|Exception)\b.*)/gm)].at(-1)?.[1] ?? "";
  return (message.includes(cause) ? message : `${message}: ${cause}`).replaceAll(/\s+/g, " ");
}

const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };

function textOf(parent: Element, key: string): string {
  const value = parent[key];
  if (typeof value !== "string") return "";
  const decoded = value.replaceAll(
    /&(?:(lt|gt|amp|quot|apos)|#(\d{1,6}|x[\da-fA-F]{1,5}));/g,
    (_, name?: string, code?: string) => ENTITIES[name ?? ""] ?? String.fromCodePoint(Number(`0${code}`)),
  );
  return stripVTControlCharacters(decoded).trim();
}
