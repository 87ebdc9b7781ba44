// One file's change, as `git apply` reads it.
import { Buffer, isUtf8 } from "node:buffer";
import type { Work } from "../base/pacer.ts";
import { decodeLeniently, isBinary } from "../base/text.ts";
import { unifiedHunks } from "../diff/hunks.ts";
import { MAX_TEXT_BYTES } from "../files/size-rules.ts";
import { contentOf } from "./objects/content.ts";
import { NO_OBJECT, OCTAL_MODES } from "./objects/formats.ts";
import type { Change, Repository, Version } from "./objects/repository.ts";
import { deflate } from "./wire/pack.ts";

/** The budget that the files of one patch share, and the files for which the patch is not exact. */
export interface PatchBudget {
  /** The comparisons that may still be made. */
  left: number;
  /** The paths for which the comparisons ran out. */
  coarse: string[];
  /** If given, lines that are not UTF-8 are written as text all the same, and their paths are added here. */
  lossy?: string[];
}

export function* filePatch(
  repository: Repository,
  { path, before, after }: Change<Version>,
  budget: PatchBudget,
): Work<string> {
  const kind = (version: Version) => OCTAL_MODES[version.mode].slice(0, 3);
  // Git has no patch that turns a file into a link.
  if (before && after && kind(before) !== kind(after)) {
    return (
      (yield* filePatch(repository, { path, before, after: undefined }, budget)) +
      (yield* filePatch(repository, { path, before: undefined, after }, budget))
    );
  }
  const [oldName, newName] = [quoted(`a/${path}`), quoted(`b/${path}`)];
  const [oldMode, newMode] = [before, after].map((side) => side && OCTAL_MODES[side.mode]);
  let header = `diff --git ${oldName} ${newName}\n`;
  if (!before) header += `new file mode ${newMode}\n`;
  else if (!after) header += `deleted file mode ${oldMode}\n`;
  else if (oldMode !== newMode) header += `old mode ${oldMode}\nnew mode ${newMode}\n`;
  if (before?.id === after?.id) return header;
  header += `index ${before?.id ?? NO_OBJECT}..${after?.id ?? NO_OBJECT}${oldMode === newMode ? ` ${newMode}` : ""}\n`;

  const [old, next] = [bytesOf(repository, before), bytesOf(repository, after)];
  const isText = [old, next].every((bytes) => bytes.length <= MAX_TEXT_BYTES && !isBinary(bytes));
  const { bytes: hunks, isCoarse } = isText ? yield* unifiedHunks(old, next, { budget }) : {};
  // A result is JSON, which cannot carry bytes that are not UTF-8.
  const isExact = hunks && isUtf8(hunks);
  if (!hunks || (!isExact && !budget.lossy)) return `${header}GIT binary patch\n${yield* literal(next)}`;
  if (!isExact) budget.lossy?.push(path);
  if (isCoarse) budget.coarse.push(path);
  if (hunks.length === 0) return header;
  const label = (side: unknown, name: string) =>
    side ? name + (name.includes(" ") ? "\t" : "") : "/dev/null";
  return `${header}--- ${label(before, oldName)}\n+++ ${label(after, newName)}\n${isExact ? hunks.toString() : decodeLeniently(hunks)}`;
}

function bytesOf(repository: Repository, side: Version | undefined): Uint8Array {
  if (side?.mode === "submodule") return Buffer.from(`Subproject commit ${side.id}\n`);
  return side ? contentOf(repository, side) : new Uint8Array();
}

export function quoted(name: string): string {
  const escaped = name.replaceAll(/["\\]|[^ -~\u0080-\uffff]/g, (character) =>
    /["\\]/.test(character) ? `\\${character}` : `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`,
  );
  return escaped === name ? name : `"${escaped}"`;
}

const LENGTH_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const BASE_85 = `0123456789${LENGTH_LETTERS}!#$%&()*+-;<=>?@^_\`{|}~`;

/** The whole new content, deflated, in Git's own base 85: lines of up to 52 bytes, each led by its length. */
function* literal(bytes: Uint8Array): Work<string> {
  const deflated = yield* deflate(bytes);
  const padded = Buffer.concat([deflated, Buffer.alloc(3)]);
  const lines = [`literal ${bytes.length}`];
  for (let start = 0; start < deflated.length; start += LENGTH_LETTERS.length) {
    const length = Math.min(LENGTH_LETTERS.length, deflated.length - start);
    const characters = [LENGTH_LETTERS.charAt(length - 1)];
    for (let at = start; at < start + length; at += 4) {
      const word = padded.readUInt32BE(at);
      for (let power = 85 ** 4; power >= 1; power /= 85)
        characters.push(BASE_85.charAt(Math.floor(word / power) % 85));
    }
    if (lines.push(characters.join("")) % 1000 === 0) yield;
  }
  return `${lines.join("\n")}\n\n`;
}
