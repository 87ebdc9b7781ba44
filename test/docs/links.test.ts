// The manual's links, anchors and repository paths lead somewhere.
import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const ROOT = join(import.meta.dirname, "../..");
const PAGES = globSync(["README.md", "docs/**/*.md"], { cwd: ROOT });

/** A path under a source folder, which ends before any placeholder in capitals, glob or argument. */
const REPOSITORY_PATH = /(?<![\w./-])(?:shared|functions|cli|scripts|test|docs)\/[a-z\d_./-]*/g;

const proseOf = (page) => readFileSync(join(ROOT, page), "utf8").replace(/^ *```[^]*?^ *```/gm, "");
const captures = (text, pattern) => [...text.matchAll(pattern)].map(([, captured]) => captured);

/** As GitHub makes them, with a number after a heading that is repeated. */
function anchorsOf(page) {
  const slugs = captures(proseOf(page), /^#+ (.+)/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}

function linksOf(page) {
  const relative = captures(proseOf(page), /\]\(([^)\s]+)\)/g).filter((link) => !/^[a-z]+:/.test(link));
  return relative.map((link) => {
    const [path, anchor] = link.split("#");
    return { page, link, target: path ? join(dirname(page), path) : page, anchor };
  });
}

/** A page introduces the file of an example with "Create `path`". */
function pathsOf(page) {
  const prose = proseOf(page);
  const examples = captures(prose, /Create `([^`]+)`/g);
  return captures(prose.replace(/``.+?``/g, ""), /`([^`]+)`/g)
    .flatMap((code) => code.match(REPOSITORY_PATH) ?? [])
    .filter((path) => !examples.includes(path))
    .map((path) => ({ page, path }));
}

test("every relative link leads to a file, and to a heading in it if it names one", () => {
  const links = PAGES.flatMap(linksOf);
  const resolves = ({ target, anchor }) =>
    existsSync(join(ROOT, target)) && (anchor === undefined || anchorsOf(target).includes(anchor));
  expect(links.some(({ anchor }) => anchor)).toBe(true);
  expect(links.filter((link) => !resolves(link))).toEqual([]);
});

test("every repository path in backticks exists", () => {
  const paths = PAGES.flatMap(pathsOf);
  // `npm test` takes a test file's path without its ending.
  const exists = ({ path }) => [path, `${path}.test.ts`].some((each) => existsSync(join(ROOT, each)));
  expect(paths).not.toEqual([]);
  expect(paths.filter((path) => !exists(path))).toEqual([]);
});

test("the README's contents list every page", () => {
  const listed = linksOf("README.md").map(({ target }) => target);
  expect(PAGES.filter((page) => page !== "README.md" && !listed.includes(page))).toEqual([]);
});
