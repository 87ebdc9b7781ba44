import { type GetPromptResult, INVALID_PARAMS, ProtocolError } from "@modelcontextprotocol/server";
import { clip, formatCount } from "../../base/text.ts";
import { type Prompt, type PromptArgument, PROMPTS } from "./prompt-texts.ts";

const MAX_ARGUMENT_LENGTH = 4000;

const PROJECT: PromptArgument = { name: "project", description: "The project's slug", required: false };

/** What a connection has: its tools by their MCP names, and whether it is held to one project. */
export interface Reach {
  tools: string[];
  pinned: boolean;
}

const offered = ({ tools, pinned }: Reach): Prompt[] =>
  PROMPTS.filter(({ needs }) => needs.every((tool) => tools.includes(tool))).map((prompt) =>
    pinned ? prompt : { ...prompt, arguments: [...prompt.arguments, PROJECT] },
  );

export const listPrompts = (reach: Reach) =>
  offered(reach).map(({ needs: _needs, steps: _steps, ...listed }) => listed);

export function getPrompt(reach: Reach, name: string, sent: Record<string, string> = {}): GetPromptResult {
  const prompt = offered(reach).find((each) => each.name === name);
  if (!prompt) throw refusal(`This connection has no prompt ${clip(name)}. prompts/list shows those it has.`);
  const given = givenArguments(prompt, sent);
  const steps = [
    !reach.pinned && !given.has(PROJECT.name) && "If it is unclear which project I mean, ask me.",
    ...prompt.steps((...tools) => tools.every((tool) => reach.tools.includes(tool))),
  ];
  const text = [
    `${prompt.description} Use Bondpad's tools.`,
    // As a JSON string, a value stays on its line and cannot pass for a step.
    ...given.entries().map(([key, value]) => `${key}: ${JSON.stringify(value)}`),
    "",
    ...steps.filter(Boolean).map((step, index) => `${index + 1}. ${step}`),
  ].join("\n");
  return { description: prompt.description, messages: [{ role: "user", content: { type: "text", text } }] };
}

/** Clients send a field that was left blank as the empty string. */
function givenArguments(prompt: Prompt, sent: Record<string, string>): Map<string, string> {
  const given = new Map(Object.entries(sent).filter(([, value]) => value.trim() !== ""));
  const names = prompt.arguments.map(({ name }) => name);
  for (const [name, value] of given) {
    if (!names.includes(name))
      throw refusal(`${clip(name)} is not an argument of ${prompt.name}. It takes ${names.join(", ")}.`);
    if (value.length > MAX_ARGUMENT_LENGTH)
      throw refusal(`${name} can have ${formatCount(MAX_ARGUMENT_LENGTH)} characters. Shorten it.`);
  }
  const missing = prompt.arguments.find(({ name, required }) => required && !given.has(name));
  if (missing) throw refusal(`${prompt.name} needs the argument ${missing.name}.`);
  return given;
}

const refusal = (message: string) => new ProtocolError(INVALID_PARAMS, message);
