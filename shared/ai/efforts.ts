// What each model accepts as effort. A model that no row names takes none.
import { z } from "zod";
import { listOf, misconfigured } from "../base/variables.ts";
import type { Env } from "../call/env.ts";
import { aiProvider, type AiProvider } from "./endpoints.ts";

/** The levels of effort, from least to most. */
export const effort = z.enum(["none", "minimal", "low", "medium", "high", "xhigh", "max"]);
export type Effort = z.output<typeof effort>;

/** `provider/model`, where a final `*` stands for any rest. */
export const modelPattern = z
  .string()
  .max(220, { abort: true })
  .regex(
    new RegExp(`^(?:\\*|(?:${aiProvider.options.join("|")})/(?:\\*|[^\\s*]+\\*?))$`),
    "must be * or provider/model, such as openai/gpt-5 or anthropic/claude-*",
  );

export function matches(pattern: string, provider: AiProvider, model: string): boolean {
  const [wanted, name] = [pattern.toLowerCase(), `${provider}/${model}`.toLowerCase()];
  return wanted.endsWith("*") ? name.startsWith(wanted.slice(0, -1)) : name === wanted;
}

type Row = [patterns: string, efforts: Effort[]];

const USUAL: Effort[] = ["low", "medium", "high"];

/** The first row that matches counts. */
const TABLE: Row[] = [
  ["openai/gpt-5-chat* openai/gpt-5.1-chat* openai/gpt-5.2-chat* openai/gpt-5.3-chat*", []],
  ["openai/gpt-5-pro*", ["high"]],
  ["openai/gpt-5.2-pro* openai/gpt-5.4-pro* openai/gpt-5.5-pro*", ["medium", "high", "xhigh"]],
  ["openai/gpt-5.1-codex-max* openai/gpt-5.2-codex*", [...USUAL, "xhigh"]],
  ["openai/gpt-5-codex* openai/gpt-5.1-codex* openai/o1 openai/o1-2* openai/o3* openai/o4*", USUAL],
  ["openai/gpt-5 openai/gpt-5-*", ["minimal", ...USUAL]],
  ["openai/gpt-5.1*", ["none", ...USUAL]],
  [
    "openai/gpt-5.6* openai/gpt-6-sol* openai/gpt-6-luna* openai/gpt-6.1-terra*",
    ["none", ...USUAL, "xhigh", "max"],
  ],
  ["openai/gpt-5.*", ["none", ...USUAL, "xhigh"]],
  ["openai/gpt-6*", [...USUAL, "xhigh", "max"]],
  ["anthropic/claude-opus-4-5*", USUAL],
  ["anthropic/claude-opus-4-6* anthropic/claude-sonnet-4-6*", [...USUAL, "max"]],
  [
    "anthropic/claude-opus-4-7* anthropic/claude-opus-4-8* anthropic/claude-opus-5*",
    [...USUAL, "xhigh", "max"],
  ],
  [
    "anthropic/claude-sonnet-5* anthropic/claude-haiku-5* anthropic/claude-fable-5*",
    [...USUAL, "xhigh", "max"],
  ],
  ["google/gemini-2.5-flash-lite*", []],
  ["google/gemini-3-pro*", ["low", "high"]],
  ["google/gemini-3-flash*", ["minimal", ...USUAL]],
  ["google/gemini-2.5* google/gemini-3* google/gemini-4*", USUAL],
];

/** The operator's rows, each as `compatible/qwen3*=low|high`. */
function operatorRows(env: Env): Row[] {
  return listOf(env.BONDPAD_AI_EFFORTS).map((entry) => {
    const [name, efforts] = entry.split("=");
    const row = z
      .tuple([modelPattern, z.array(effort)])
      .safeParse([name, efforts?.split("|").filter(Boolean)]);
    if (row.success) return row.data;
    throw misconfigured("BONDPAD_AI_EFFORTS", "a list of entries such as compatible/qwen3*=low|medium|high");
  });
}

export function effortsOf(env: Env, provider: AiProvider, model: string): Effort[] {
  const [, efforts = []] =
    [...operatorRows(env), ...TABLE].find(([patterns]) =>
      patterns.split(" ").some((pattern) => matches(pattern, provider, model)),
    ) ?? [];
  return effort.options.filter((each) => efforts.includes(each));
}

/** The default effort: `medium`, or else the highest level below it, or else the lowest above. */
export function defaultAmong(efforts: Effort[]): Effort | undefined {
  const rank = (each: Effort) => effort.options.indexOf(each);
  return efforts.findLast((each) => rank(each) <= rank("medium")) ?? efforts[0];
}
