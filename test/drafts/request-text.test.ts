import { expect, test } from "vitest";
import { requestText } from "../../shared/drafts/publish/request-text.ts";

const PASSED = {
  target: "uart",
  outcome: "passed",
  before: "failed",
  current: true,
  summary: "",
  jobId: null,
};
const textOf = ({ checks = [], warnings = [], evidence = [], ...draft }) =>
  requestText({
    draft: { name: "fix", version: "abc", ...draft },
    url: "https://example.com/1",
    checks,
    warnings,
    evidence,
  });

test("a difference from the base is information, unless a target demands that there is none", () => {
  const differing = { ...PASSED, outcome: "failed", before: null, differs: true };
  const { body } = textOf({
    checks: [{ ...differing, custom: true }, differing],
    evidence: [{ topic: "coverage", state: "note", text: "Never ran: @a`.v:3." }],
  });
  expect(body.match(/^- .*/gm)).toEqual([
    "- ℹ️ `uart` not equivalent · not a target's own job",
    "- ❌ `uart` did not pass",
    "- ℹ️ Coverage: `Never ran: @aˋ.v:3.`",
  ]);
});

test("only a current pass that skipped nothing is green", () => {
  const changes = [{}, { current: false }, { skipped: 2 }, { outcome: "pending" }];
  const { body } = textOf({ checks: changes.map((change) => ({ ...PASSED, before: null, ...change })) });
  expect(body.split("\n").slice(-4)).toEqual([
    "- ✅ `uart` passed",
    "- ⚠️ `uart` **out of date** (passed on an earlier version)",
    "- ⚠️ `uart` passed · 2 skipped",
    "- ⚠️ `uart` still running",
  ]);
});

test("users' text makes no quick action or mention, and a check's makes no Markdown", () => {
  const text = "`` [a](b) @all\n/merge\r/close\r\n/approve <!--";
  const checks = [{ ...PASSED, outcome: "failed", target: text, summary: text }];
  const { title, body } = textOf({ title: text, body: `/merge\n&#64;all ${text}`, checks, warnings: [text] });
  expect(title).not.toMatch(/[\r\n]|@all/);
  expect(body).not.toMatch(/^\/|\r/m);
  const [own, authors] = body.split("### From its author");
  expect(own.replaceAll(/`[^`\n]+`/g, "")).not.toMatch(/`|@|\[a\]|<!--|merge\S/);
  expect(authors).not.toMatch(/@all|&#64;/);
});

test("a long text fits both providers, and says what it leaves out", () => {
  const long = "x\n".repeat(30_000);
  const checks = Array.from({ length: 500 }, () => ({ ...PASSED, outcome: "failed", summary: long }));
  const { title, body } = textOf({ title: long, body: long, checks, warnings: Array(50).fill(long) });
  expect(title.length).toBeLessThanOrEqual(255);
  expect(body.length).toBeLessThanOrEqual(65_536);
  expect(body).toMatch(/\d+ more warnings.*\d+ more checks.*cut short/s);
});
