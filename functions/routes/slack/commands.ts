// The commands by name, and reading what a person typed.
import { CallError } from "../../../shared/base/errors.ts";
import { clip, nearestName } from "../../../shared/base/text.ts";
import { code, markup } from "../../../shared/slack/markup.ts";
import type { SlackView } from "../../../shared/slack/message.ts";
import { check, diagnostics, result } from "./checks.ts";
import type { Command, CommandArguments } from "./command.ts";
import { drafts } from "./drafts.ts";
import { ls, read } from "./files.ts";
import { diff, log, status } from "./git.ts";
import { projects, use } from "./projects.ts";
import { hierarchy, search } from "./sources.ts";
import { subscribe, unsubscribe } from "./subscribing.ts";
import { test } from "./tests.ts";

/** A button's value is limited in length, and must hold the whole command and a cursor. */
const MAX_LENGTH = 500;

const COMMANDS = new Map<string, Command>(
  Object.entries({
    projects,
    use,
    ls,
    read,
    search,
    hierarchy,
    status,
    log,
    diff,
    drafts,
    diagnostics,
    check,
    test,
    result,
    subscribe,
    unsubscribe,
  }),
);

const usageOf = (name: string, usage = "") => `/bondpad ${name} ${usage}`.trim();

export const help: SlackView = {
  title: markup`*Bondpad* reads, searches and checks your RTL projects. Only you see a reply, until you share it.`,
  body: [
    markup`\`/bondpad link\` connects your Bondpad account`,
    ...[...COMMANDS].map(
      ([name, { usage, description }]) => markup`${code(usageOf(name, usage))} ${description}`,
    ),
    markup`\`/bondpad help\` shows this`,
  ],
  footer: markup`Put a path that has spaces in quotes.`,
};

const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };

export type Parsed = CommandArguments & { text: string; command: Command };

export function parse(text: string): "help" | "link" | Parsed {
  if (text.length > MAX_LENGTH)
    throw new CallError("INVALID_ARGUMENT", `A command can have ${MAX_LENGTH} characters. Shorten it.`);
  const typed = text.replaceAll(/&(?:amp|lt|gt);/g, (entity) => ENTITIES[entity] ?? entity).trim();
  const [first = ""] = typed.split(/\s/);
  const name = first.toLowerCase() || "help";
  if (name === "help" || name === "link") return name;

  const command = COMMANDS.get(name);
  if (!command) {
    const nearest = nearestName(name, ["help", "link", ...COMMANDS.keys()]);
    throw new CallError(
      "UNKNOWN_TOOL",
      `There is no command ${clip(first)}. Did you mean ${nearest}? /bondpad help lists them all.`,
    );
  }
  const rest = typed.slice(first.length).trim();
  // Phones and Macs curl quotes as they are typed, and a path copied from a reply keeps its backticks.
  const words = [...rest.matchAll(/["“]([^"”]+)["”](\S*)|`([^`]+)`(?!\S)|\S+/g)].map(
    ([whole, quoted, suffix = "", ticked]) => (quoted ? quoted + suffix : (ticked ?? whole)),
  );
  const [least, most] = command.words;
  if (words.length < least || words.length > most)
    throw new CallError("INVALID_ARGUMENT", `Type it as ${usageOf(name, command.usage)}`);
  return { text, command, rest, words };
}
