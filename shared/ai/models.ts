// The models that a key reaches, as each provider lists them. The `ai` package has no call for this.
import { z } from "zod";
import { SECOND } from "../base/limits.ts";
import type { AiProvider, KeyedEndpoint } from "./endpoints.ts";
import { AiProviderError } from "./failures.ts";
import { exchange } from "./http.ts";

const MAX_PAGES = 10;
const MAX_WAIT = 20 * SECOND;

export const modelName = z
  .string()
  .max(200, { abort: true })
  .regex(/^\w[\w.:@+/-]*$/, "must be a model's name, as ai.models.list gives it");

/** OpenAI lists models of every kind and marks none, and Google's for speech or pictures also "generate content". */
const NOT_FOR_TEXT =
  /embedding|moderation|whisper|tts|transcribe|audio|realtime|image|banana|dall-e|sora|davinci|babbage|instruct|search/;

interface Listing {
  query(after: string | undefined): Record<string, string>;
  headers(key: string): Record<string, string>;
  read(reply: unknown): { models: string[]; next?: string | null };
}

const entries = () => z.array(z.object({ id: z.string() }));

const openAiStyle = (keeps: (model: string) => boolean): Listing => ({
  query: () => ({}),
  headers: (key) => ({ authorization: `Bearer ${key}` }),
  read: (reply) => ({
    models: z
      .object({ data: entries() })
      .parse(reply)
      .data.map(({ id }) => id)
      .filter(keeps),
  }),
});

const LISTINGS: Record<AiProvider, Listing> = {
  openai: openAiStyle((model) => model.startsWith("ft:") || !NOT_FOR_TEXT.test(model)),
  compatible: openAiStyle(() => true),
  anthropic: {
    query: (after) => ({ limit: "1000", ...(after && { after_id: after }) }),
    headers: (key) => ({ "x-api-key": key, "anthropic-version": "2023-06-01" }),
    read(reply) {
      const page = z
        .object({ data: entries(), has_more: z.boolean(), last_id: z.string().nullish() })
        .parse(reply);
      return { models: page.data.map(({ id }) => id), next: page.has_more ? page.last_id : null };
    },
  },
  google: {
    query: (after) => ({ pageSize: "1000", ...(after && { pageToken: after }) }),
    headers: (key) => ({ "x-goog-api-key": key }),
    read(reply) {
      const model = z.object({
        name: z.string(),
        supportedGenerationMethods: z.array(z.string()).optional(),
      });
      const page = z.object({ models: z.array(model), nextPageToken: z.string().optional() }).parse(reply);
      const models = page.models
        .filter((each) => each.supportedGenerationMethods?.includes("generateContent"))
        .map(({ name }) => name.replace(/^models\//, ""))
        .filter((name) => !NOT_FOR_TEXT.test(name));
      return { models, next: page.nextPageToken };
    },
  },
};

async function listPage(endpoint: KeyedEndpoint, after?: string) {
  const listing = LISTINGS[endpoint.provider];
  const url = new URL(`${endpoint.url}/models`);
  url.search = new URLSearchParams(listing.query(after)).toString();
  const request = new Request(url, { headers: listing.headers(endpoint.key) });
  const text = await exchange({ ...endpoint, timeout: Math.min(endpoint.timeout, MAX_WAIT) }, request);
  try {
    return listing.read(JSON.parse(text));
  } catch {
    throw new AiProviderError(endpoint.provider, "malformed_reply");
  }
}

/** Throws unless the provider accepts the key. It generates nothing. */
export async function checkKey(endpoint: KeyedEndpoint): Promise<void> {
  await listPage(endpoint);
}

export async function listModels(endpoint: KeyedEndpoint): Promise<string[]> {
  const found = new Set<string>();
  let after: string | undefined;
  for (let page = 0; page < MAX_PAGES; page++) {
    const { models, next } = await listPage(endpoint, after);
    for (const model of models) if (modelName.safeParse(model).success) found.add(model);
    if (!next) return [...found].toSorted();
    after = next;
  }
  throw new AiProviderError(endpoint.provider, "reply_too_large");
}
