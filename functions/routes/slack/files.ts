import { CallError } from "../../../shared/base/errors.ts";
import { byteSize } from "../../../shared/base/limits.ts";
import { fileName } from "../../../shared/base/paths.ts";
import { counted } from "../../../shared/base/text.ts";
import { consoleLink, fileLink } from "../../../shared/slack/findings.ts";
import { code, codeBlocks, codeLine, firstPage, join, markup } from "../../../shared/slack/markup.ts";
import { list } from "../../tools/browse.ts";
import { view } from "../../tools/files.ts";
import { type Command, inProject, titleIn } from "./command.ts";

const LINES_PER_PAGE = 40;

export const ls: Command = {
  usage: "[FOLDER]",
  description: "lists a folder",
  words: [0, 1],
  repeatable: true,
  run: inProject(async (project, { words: [typed = "."], position }) => {
    const folder = typed.replace(/\/+$/, "") || ".";
    const listing = await project.call(list, { folder, after: position, limit: 20 });
    const { files, folders = [], nextCursor } = listing;
    const entry = (path: string, suffix = "") => fileLink(project, path, null, fileName(path) + suffix);
    const body = [
      ...folders.map(
        ({ path, fileCount }) => markup`:file_folder: ${entry(path, "/")} · ${counted(fileCount, "file")}`,
      ),
      ...files.map(
        ({ path, byteLength }) => markup`:page_facing_up: ${entry(path)} · ${byteSize(byteLength)}`,
      ),
    ];
    return {
      title: titleIn(project, folder !== "." && code(`${folder}/`), body.length === 0 && "No files."),
      body,
      next: nextCursor,
    };
  }),
};

export const read: Command = {
  usage: "PATH[:LINE[-LINE]] [BRANCH]",
  description: "shows a file",
  words: [1, 2],
  repeatable: true,
  run: inProject(async (project, { words: [typed = "", ref], position }) => {
    const [range = "", from = 1, to = Infinity] = /:(\d+)(?:-(\d+)|:\d+)?$/.exec(typed) ?? [];
    const path = typed.slice(0, typed.length - range.length);
    const [startLine, lastLine] = [Number(position ?? from), Number(to)];
    const endLine = Math.min(startLine + LINES_PER_PAGE - 1, lastLine);
    const { files, commit } = await project.call(view, { files: [{ path, startLine, endLine }], ref });
    const [file] = files;
    if (file?.error) throw new CallError("INVALID_ARGUMENT", file.error.message);

    const { text = "", totalLines = 0, binary, lossy } = file ?? {};
    const width = String(Math.min(endLine, totalLines)).length;
    const numbered = text.split("\n").filter(Boolean);
    const lines = firstPage(
      numbered.map((line) =>
        codeLine(line.replace(/^(\d+)\t/, (_, number: string) => `${number.padStart(width)}  `)),
      ),
    );
    const end = startLine + lines.length - 1;
    const extent = totalLines > 0 ? `Lines ${startLine}–${end} of ${totalLines}` : "This file is empty.";
    return {
      title: titleIn(project, code(path), ref && markup`in ${code(ref)}`),
      body: codeBlocks(lines),
      footer: join([
        binary ? "This file is binary, or UTF-16." : extent,
        lossy && "Bytes that are not UTF-8 show as �.",
        commit
          ? consoleLink(project, `history/commits/${commit}`, commit.slice(0, 8))
          : fileLink(project, file?.path ?? path, startLine, "Open in the console"),
      ]),
      next: end < Math.min(totalLines, lastLine) ? end + 1 : null,
    };
  }),
};
