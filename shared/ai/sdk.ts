// The only module that imports the AI packages. Import it dynamically, so that the Worker starts without them.
import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText } from "ai";
import type { ChatAnswer, Question } from "./chat.ts";
import type { KeyedEndpoint } from "./endpoints.ts";

// A warning may quote the request.
globalThis.AI_SDK_LOG_WARNINGS = false;

type Send = (request: Request) => Promise<Response>;
type Choice = Pick<Parameters<typeof generateText>[0], "model" | "reasoning" | "providerOptions">;

function choose({ provider, url, key }: KeyedEndpoint, { model, effort }: Question, send: Send): Choice {
  const settings = {
    baseURL: url,
    apiKey: key,
    fetch: (...request: ConstructorParameters<typeof Request>) => send(new Request(...request)),
  };
  switch (provider) {
    case "openai": {
      // OpenAI would keep the exchange, and the package would drop the effort of a model that it does not know.
      const openai = { store: false, ...(effort && { forceReasoning: true, reasoningSummary: null }) };
      return { model: createOpenAI(settings)(model), reasoning: effort, providerOptions: { openai } };
    }
    case "anthropic":
      // Not as `reasoning`, which adds a thinking budget on top of the output limit for some models.
      return { model: createAnthropic(settings)(model), providerOptions: { anthropic: { effort } } };
    case "google":
      return { model: createGoogleGenerativeAI(settings)(model), reasoning: effort };
    default:
      return { model: createOpenAICompatible({ ...settings, name: provider })(model), reasoning: effort };
  }
}

/** Asks the model. An error from here holds the prompt, so never log it or pass it on. */
export async function generate(endpoint: KeyedEndpoint, question: Question, send: Send): Promise<ChatAnswer> {
  const { instructions, messages, maxOutputTokens } = question;
  const { text, usage, finishReason } = await generateText({
    ...choose(endpoint, question, send),
    instructions,
    messages,
    maxOutputTokens,
    maxRetries: 0,
    telemetry: { isEnabled: false },
  });
  return {
    text,
    usage: {
      inputTokens: usage.inputTokens ?? null,
      outputTokens: usage.outputTokens ?? null,
      reasoningTokens: usage.outputTokenDetails.reasoningTokens ?? null,
      totalTokens: usage.totalTokens ?? null,
    },
    finishReason,
  };
}
