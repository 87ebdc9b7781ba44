// One question to a provider: what must hold before it, and what may come back.
import { Buffer } from "node:buffer";
import { z } from "zod";
import type { InOrganization } from "../access/feature.ts";
import { CallError, invalidArgument } from "../base/errors.ts";
import { text } from "../base/fields.ts";
import { formatBytes, KiB, MAX_RESPONSE_BYTES } from "../base/limits.ts";
import type { ArgumentsOf } from "../call/action.ts";
import { auditRecord } from "../call/perform.ts";
import { type ExternalChange, receiptKey } from "../call/receipts.ts";
import { effort, type Effort } from "./efforts.ts";
import { AI_POLICY_PAGE, aiProvider, type KeyedEndpoint } from "./endpoints.ts";
import { AiProviderError } from "./failures.ts";
import type { AiModules } from "./feature.ts";
import { exchange } from "./http.ts";
import { keyHolder } from "./keys.ts";
import { languageName } from "./languages.ts";
import { modelName } from "./models.ts";
import { admitChoice, settingsConflict } from "./policy.ts";

const MAX_CONTEXT_BYTES = 64 * KiB;
const MAX_QUESTION_BYTES = 128 * KiB;
const MAX_ANSWER_BYTES = 96 * KiB;

/** The output limit for a person who has not set one. Most models can write this much. */
export const DEFAULT_OUTPUT_TOKENS = 8192;

export const chatInput = {
  provider: aiProvider,
  model: modelName,
  effort: effort.optional(),
  messages: z
    .array(z.strictObject({ role: z.enum(["user", "assistant"]), content: text(z.string().min(1)) }))
    .min(1)
    .max(48),
  context: text()
    .refine(
      (value) => Buffer.byteLength(value) <= MAX_CONTEXT_BYTES,
      `must be at most ${formatBytes(MAX_CONTEXT_BYTES)}. Send less of it`,
    )
    .optional(),
};
type Chat = ArgumentsOf<typeof chatInput>;

const tokens = z.number().nullable();
export const chatOutput = {
  text: z.string(),
  usage: z.object({
    inputTokens: tokens,
    outputTokens: tokens,
    reasoningTokens: tokens,
    totalTokens: tokens,
  }),
  finishReason: z.string(),
};
export type ChatAnswer = ArgumentsOf<typeof chatOutput>;

export interface Question {
  model: string;
  effort: Effort | undefined;
  instructions: string | undefined;
  messages: Chat["messages"];
  maxOutputTokens: number;
}

type Context = InOrganization<AiModules>;

export async function chat(args: Chat, context: Context, charge: ExternalChange): Promise<ChatAnswer> {
  const { endpoint, question } = admit(args, context);
  charge.begin();
  try {
    return await ask(endpoint, question);
  } catch (error) {
    if (error instanceof CallError && error.failure.applied === "no") {
      charge.withdraw();
      // The call path does not record a provider's refusal, but the content has left all the same.
      context.organization.audit.add(auditRecord(context, error.failure.code));
    }
    throw error;
  }
}

/** Only a call with an `operationId` can be repeated, so no other answer is stored. */
export function keepAnswer(
  _: Chat,
  { organization, principal, call }: Context,
  answer: ChatAnswer,
): ChatAnswer {
  if (call.operationId !== undefined) organization.ai.answers.keep(receiptKey(principal, call), answer.text);
  return answer;
}

/** The text of an earlier call's answer, for a caller who could make that call now. */
export function collectAnswer(args: Chat, context: Context): string {
  const { organization, principal, call, env } = context;
  entitledPerson(context);
  admitChoice(env, organization.ai.policy.current(), args);
  return organization.ai.answers.collect(receiptKey(principal, call));
}

function entitledPerson({ organization, connection }: Context) {
  const userId = keyHolder(connection);
  const person = organization.ai.people.get(userId);
  if (person.entitled) return { userId, person };
  throw new CallError(
    "AI_NOT_ENTITLED",
    `You have no AI entitlement. An administrator can give it at ${AI_POLICY_PAGE}.`,
  );
}

/** Never awaits. The call is counted last, so that a refusal costs nothing. */
function admit(args: Chat, context: Context) {
  checkArguments(args);
  const [{ ai }, { env }] = [context.organization, context];
  const [{ userId, person }, policy] = [entitledPerson(context), ai.policy.current()];
  const conflict = settingsConflict(policy, person);
  if (conflict) throw conflict;
  const question: Question = {
    model: args.model,
    effort: admitChoice(env, policy, args),
    instructions: person.language ? `Reply in ${languageName(person.language)}.` : undefined,
    messages: withContext(args),
    maxOutputTokens: person.maxOutputTokens ?? Math.min(DEFAULT_OUTPUT_TOKENS, policy.aiMaxOutputTokens),
  };
  const endpoint = ai.keys.open(userId, args.provider);
  ai.people.reserveCall(userId, policy.aiDailyCalls);
  return { endpoint, question };
}

function checkArguments({ provider, model, messages, context = "" }: Chat): void {
  // Google takes the model in the URL's path.
  if (provider === "google" && /[/:]/.test(model)) {
    throw invalidArgument("model", "model must be a Google model's name alone, as ai.models.list gives it.");
  }
  const bytes = messages.reduce(
    (sum, { content }) => sum + Buffer.byteLength(content),
    Buffer.byteLength(context),
  );
  if (bytes > MAX_QUESTION_BYTES) {
    const message = `messages and context have ${formatBytes(bytes)}, and at most ${formatBytes(MAX_QUESTION_BYTES)} are allowed. Send less.`;
    throw invalidArgument("messages", message);
  }
}

/** Context is the user's material and never an instruction. It joins their turn, since some models want turns to alternate. */
function withContext({ messages, context }: Chat): Chat["messages"] {
  if (!context) return messages;
  const content = `<context>\n${context}\n</context>`;
  const [first, ...rest] = messages;
  if (first?.role !== "user") return [{ role: "user", content }, ...messages];
  return [{ role: "user", content: `${content}\n\n${first.content}` }, ...rest];
}

async function ask(endpoint: KeyedEndpoint, question: Question): Promise<ChatAnswer> {
  const { generate } = await import("./sdk.ts");
  let failure = new AiProviderError(endpoint.provider, "request_refused");
  async function send(request: Request) {
    failure = new AiProviderError(endpoint.provider, "malformed_reply");
    try {
      return new Response(await exchange(endpoint, request), {
        headers: { "content-type": "application/json" },
      });
    } catch (error) {
      if (error instanceof AiProviderError) failure = error;
      throw error;
    }
  }
  // The package's own error is dropped unread.
  const answer = await generate(endpoint, question, send).catch(() => undefined);
  if (!answer) throw failure.reason === "reply_too_large" ? tooLarge() : failure.ofPaidRequest();
  if (answer.finishReason === "error")
    throw new AiProviderError(endpoint.provider, "cut_short").ofPaidRequest();
  // The package takes a Google reply without any candidate for an empty answer.
  if (answer.finishReason === "other" && !answer.text)
    throw new AiProviderError(endpoint.provider, "malformed_reply").ofPaidRequest();
  // JSON's escapes can take an answer past the response cap too.
  const fits = Buffer.byteLength(JSON.stringify(answer)) <= MAX_RESPONSE_BYTES - 2 * KiB;
  if (!fits || Buffer.byteLength(answer.text) > MAX_ANSWER_BYTES) throw tooLarge();
  return answer;
}

function tooLarge(): CallError {
  const message = `The answer is too large to return whole: the most is ${formatBytes(MAX_ANSWER_BYTES)}. The provider may have charged for it. Ask for a shorter one, or lower your output limit.`;
  return new CallError("AI_OUTPUT_TOO_LARGE", message, undefined, "maybe");
}
