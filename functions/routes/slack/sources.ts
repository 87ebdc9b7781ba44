import { counted } from "../../../shared/base/text.ts";
import { consoleLink, fileLink } from "../../../shared/slack/findings.ts";
import { code, codeBlocks, firstPage, join, markup, plain } from "../../../shared/slack/markup.ts";
import { list } from "../../tools/browse.ts";
import { hierarchy as hierarchyTool, searchSources } from "../../tools/sources.ts";
import { type Command, inProject, type OpenProject, titleIn } from "./command.ts";

/** A search's page is empty while it scans files that have no match. */
const MAX_EMPTY_PAGES = 20;
const NODES_PER_PAGE = 40;

const manifestOf = async (project: OpenProject) => (await project.call(list, { limit: 1 })).manifestVersion;

export const search: Command = {
  usage: "TEXT",
  description: "finds text, in any letter case unless it has a capital",
  words: [1, Infinity],
  repeatable: true,
  run: inProject(async (project, { rest, words, position }) => {
    const query = words.length === 1 ? words.join("") : rest;
    const request = {
      manifestVersion: await manifestOf(project),
      query,
      ignoreCase: query === query.toLowerCase(),
      limit: 10,
    };
    let page = await project.call(searchSources, { ...request, cursor: position });
    let skipped = page.skippedFiles;
    for (let empty = 0; page.matches.length === 0 && page.nextCursor && empty < MAX_EMPTY_PAGES; empty++) {
      page = await project.call(searchSources, { ...request, cursor: page.nextCursor });
      skipped += page.skippedFiles;
    }
    const { matches, nextCursor } = page;
    const none = nextCursor ? "No matches so far." : `No ${position ? "more " : ""}matches.`;
    return {
      title: titleIn(project, markup`search for ${code(query)}`, matches.length === 0 && none),
      body: matches.map(
        ({ path, line, preview }) => markup`${fileLink(project, path, line)}  ${code(preview.trim(), 300)}`,
      ),
      ...(skipped > 0 && { footer: plain(`Skipped as not UTF-8: ${counted(skipped, "file")}.`) }),
      next: nextCursor,
    };
  }),
};

interface Node {
  instance: string;
  module: string;
  depth: number;
  state: string;
}

/** `hasMore` says that nodes follow on a later page, so a branch that has not ended here may go on. */
function treeLines(nodes: Node[], hasMore: boolean): string[] {
  const goesOn = (depth: number, after: number) => {
    const next = nodes.slice(after + 1).find((node) => node.depth <= depth);
    return next ? next.depth === depth : hasMore;
  };
  return nodes.map(({ instance, module, depth, state }, index) => {
    const rails = Array.from({ length: depth }, (_, level) => {
      const [more, last] = level + 1 < depth ? ["│  ", "   "] : ["├─ ", "└─ "];
      return goesOn(level + 1, index) ? more : last;
    });
    return `${rails.join("")}${depth > 0 ? `${instance}: ` : ""}${module}${state === "expanded" ? "" : ` (${state})`}`;
  });
}

export const hierarchy: Command = {
  usage: "[MODULE]",
  description: "draws the module tree",
  words: [0, 1],
  repeatable: true,
  run: inProject(async (project, { words: [root], position }) => {
    const tree = await project.call(hierarchyTool, {
      manifestVersion: await manifestOf(project),
      root,
      offset: position,
    });
    const { entries, offset, totalNodes, candidates, warnings = [] } = tree;
    const lines = firstPage(
      treeLines(entries, tree.nextOffset !== null)
        .slice(0, NODES_PER_PAGE)
        .map((line) => plain(line)),
    );
    const end = offset + lines.length;
    const others = candidates.slice(0, 5).map(({ module }) => code(module));
    return {
      title: titleIn(project, tree.root ? markup`hierarchy of ${code(tree.root)}` : "No modules."),
      body: [...codeBlocks(lines), ...warnings.slice(0, 3).map((warning) => markup`:warning: ${warning}`)],
      footer: join([
        lines.length < totalNodes && `Instances ${offset + 1}–${end} of ${totalNodes}`,
        others.length > 0 && markup`Other roots: ${join(others, ", ")}`,
        consoleLink(project, "hierarchy"),
      ]),
      next: end < totalNodes ? end : null,
    };
  }),
};
