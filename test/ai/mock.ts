// The four AI providers on loopback, each under its own path, with the routes and replies of its API.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const bearer = ({ authorization }) => authorization?.replace("Bearer ", "");
const openAiError = (message, type, code) => ({ error: { message, type, param: null, code } });

const openAiStyle = (models) => ({
  keyIn: bearer,
  wrongKey: (key) => [
    401,
    openAiError(`Incorrect API key provided: ${key}`, "invalid_request_error", "invalid_api_key"),
  ],
  list: () => ({
    object: "list",
    data: models.map((id) => ({ id, object: "model", created: 1, owned_by: "system" })),
  }),
});

const APIS = {
  openai: {
    ...openAiStyle(["gpt-5", "gpt-4.1", "text-embedding-3-small"]),
    route: /^\/responses$/,
    answer: ({ model }, answer, whole) => ({
      id: "resp_1",
      object: "response",
      created_at: 1,
      status: whole ? "completed" : "incomplete",
      incomplete_details: whole ? null : { reason: "max_output_tokens" },
      model,
      output: [
        {
          type: "message",
          id: "msg_1",
          status: "completed",
          role: "assistant",
          content: [{ type: "output_text", text: answer, annotations: [] }],
        },
      ],
      usage: { input_tokens: 11, output_tokens: 7, total_tokens: 18 },
    }),
  },
  anthropic: {
    keyIn: (headers) => headers["anthropic-version"] && headers["x-api-key"],
    wrongKey: () => [
      401,
      { type: "error", error: { type: "authentication_error", message: "invalid x-api-key" } },
    ],
    list(query) {
      const id = query.has("after_id") ? "claude-haiku-4-5" : "claude-opus-4-6";
      return {
        data: [{ type: "model", id, display_name: id }],
        has_more: !query.has("after_id"),
        first_id: id,
        last_id: id,
      };
    },
    route: /^\/messages$/,
    answer: ({ model }, answer, whole) => ({
      id: "msg_1",
      type: "message",
      role: "assistant",
      model,
      content: [{ type: "text", text: answer }],
      stop_reason: whole ? "end_turn" : "max_tokens",
      stop_sequence: null,
      usage: { input_tokens: 11, output_tokens: 7 },
    }),
  },
  google: {
    keyIn: (headers) => headers["x-goog-api-key"],
    wrongKey() {
      const details = [{ "@type": "type.googleapis.com/google.rpc.ErrorInfo", reason: "API_KEY_INVALID" }];
      return [
        400,
        { error: { code: 400, message: "API key not valid.", status: "INVALID_ARGUMENT", details } },
      ];
    },
    list: (query) =>
      query.has("pageToken")
        ? { models: [{ name: "models/gemini-3.5-flash", supportedGenerationMethods: ["generateContent"] }] }
        : {
            models: [
              { name: "models/gemini-embedding-001", supportedGenerationMethods: ["embedContent"] },
              {
                name: "models/gemini-2.5-flash-preview-tts",
                supportedGenerationMethods: ["generateContent"],
              },
            ],
            nextPageToken: "2",
          },
    route: /^\/models\/[^/]+:generateContent$/,
    answer: (_, answer, whole) => ({
      candidates: [
        {
          content: { role: "model", parts: [{ text: answer }] },
          finishReason: whole ? "STOP" : "MAX_TOKENS",
        },
      ],
      usageMetadata: { promptTokenCount: 11, candidatesTokenCount: 7, totalTokenCount: 18 },
    }),
  },
  compatible: {
    ...openAiStyle(["Qwen/Qwen3-32B", ...Array.from({ length: 120 }, (_, index) => `llama:${index}b`)]),
    route: /^\/chat\/completions$/,
    answer: ({ model }, answer, whole) => ({
      id: "chatcmpl-1",
      object: "chat.completion",
      created: 1,
      model,
      choices: [
        {
          index: 0,
          message: { role: "assistant", content: answer },
          finish_reason: whole ? "stop" : "length",
        },
      ],
      usage: { prompt_tokens: 11, completion_tokens: 7, total_tokens: 18 },
    }),
  },
};

export const ANSWER = "The reset is answered here.";

/**
 * `requests` holds all that arrived. `next` scripts the next reply: `answer`, `whole`, an error's `status`,
 * `cut` (as "connection" or "json"), a `raw` status and JSON, a status and text as a `page`, or a promise to `wait` for.
 */
export async function startMock(port = 0) {
  const mock = { keys: new Set(), requests: [], next: undefined };

  async function serve(request, response) {
    const { pathname, searchParams } = new URL(request.url, "http://mock");
    const [, provider, path] = /^\/(\w+)\/v1(\/.*)$/.exec(pathname);
    const api = APIS[provider];
    const sent = await text(request);
    const [key, body] = [api.keyIn(request.headers), sent && JSON.parse(sent)];
    mock.requests.push({ provider, path, key, body });
    const { answer = ANSWER, whole = true, status, cut, raw, page, wait } = mock.next ?? {};
    mock.next = undefined;
    await wait;

    const reply = (code, value, headers) =>
      response.writeHead(code, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));
    if (!mock.keys.has(key)) return reply(...api.wrongKey(key));
    if (page) return response.writeHead(page[0]).end(page[1]);
    if (raw) return reply(...raw);
    // The worst that a provider could do: quote all that it was sent.
    if (status)
      return reply(status, openAiError(`${key} ${sent}`, "error", null), {
        "retry-after": "7",
        location: pathname,
      });
    if (request.method === "GET" && path === "/models") return reply(200, api.list(searchParams));
    if (request.method !== "POST" || !api.route.test(path)) return reply(404, {});
    if (!cut) return reply(200, api.answer(body, answer, whole));
    const json = JSON.stringify(api.answer(body, answer, whole));
    if (cut === "json") return response.end(json.slice(0, -20));
    response.writeHead(200, { "content-length": json.length });
    return response.write(json.slice(0, -20), () => response.destroy());
  }

  const server = createServer((request, response) => void serve(request, response)).listen(port, "127.0.0.1");
  await once(server, "listening");
  const urls = Object.keys(APIS).map((name) => [
    `BONDPAD_AI_${name.toUpperCase()}_URL`,
    `http://127.0.0.1:${server.address().port}/${name}/v1`,
  ]);
  return Object.assign(mock, {
    variables: { BONDPAD_ALLOWED_HOSTS: "127.0.0.1", ...Object.fromEntries(urls) },
    stop: () => server.close().closeAllConnections(),
  });
}
