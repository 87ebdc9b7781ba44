// As much of each provider's API as a conversation with tools needs.
// `tools` and `results` read a request. `reply` writes one turn, which is `{ text }` or `{ id, tool, args }`,
// as `whole` for a plain request and as `events` for a stream.

export const anthropic = {
  path: /^\/v1\/messages$/,
  tools: ({ tools = [] }) => tools.map((tool) => ({ ...tool, schema: tool.input_schema })),
  results: ({ messages }) =>
    messages.flatMap(({ content }) => content).filter(({ type }) => type === "tool_result"),
  reply({ text, id, tool, args }, { model }) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model, usage };
    const end = { stop_reason: tool ? "tool_use" : "end_turn", stop_sequence: null };
    const [empty, delta] = tool
      ? [
          { type: "tool_use", id, name: tool.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(args) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text },
        ];
    return {
      whole: { ...message, ...end, content: [{ ...empty, ...(tool ? { input: args } : { text }) }] },
      events: [
        { type: "message_start", message: { ...message, content: [] } },
        { type: "content_block_start", index: 0, content_block: empty },
        { type: "content_block_delta", index: 0, delta },
        { type: "content_block_stop", index: 0 },
        { type: "message_delta", delta: end, usage },
        { type: "message_stop" },
      ],
    };
  },
};

export const gemini = {
  path: /^\/v1beta\/models\/[^/]+:(streamG|g)enerateContent$/,
  tools: ({ tools = [] }) =>
    tools
      .flatMap(({ functionDeclarations = [] }) => functionDeclarations)
      .map((tool) => ({ ...tool, schema: tool.parametersJsonSchema ?? tool.parameters })),
  results: ({ contents }) =>
    contents.flatMap(({ parts }) => parts).flatMap((part) => part.functionResponse ?? []),
  reply({ text, id, tool, args }) {
    const parts = [tool ? { functionCall: { id, name: tool.name, args } } : { text }];
    const whole = {
      candidates: [{ index: 0, content: { role: "model", parts }, finishReason: "STOP" }],
      usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
    };
    return { whole, events: [whole] };
  },
};

function responseWith(id, model, content) {
  const item = { id: `item_${id}`, status: "completed", ...content };
  const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
  const begun = { id: `resp_${id}`, object: "response", created_at: 1, model };
  const whole = { ...begun, status: "completed", output: [item], usage };
  const events = [
    { type: "response.created", response: { ...begun, status: "in_progress", output: [] } },
    { type: "response.output_item.done", output_index: 0, item },
    { type: "response.completed", response: whole },
  ];
  return { whole, events };
}

export const openAiResponses = {
  path: /^\/v1\/responses$/,
  tools: ({ tools = [] }) =>
    tools
      .flatMap((tool) => tool.tools?.map((member) => ({ ...member, namespace: tool.name })) ?? tool)
      .filter(({ type }) => type === "function")
      .map((tool) => ({ ...tool, schema: tool.parameters })),
  results: ({ input }) => [input].flat().filter(({ type }) => type === "function_call_output"),
  reply({ text, id, tool, args }, { model }) {
    const { name, namespace } = tool ?? {};
    const content = tool
      ? { type: "function_call", call_id: id, name, namespace, arguments: JSON.stringify(args) }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text, annotations: [] }] };
    return responseWith(id, model, content);
  },
};

/** Each tool's description ends with its declaration in TypeScript, which names its arguments. */
const LISTING_SCRIPT = String.raw`text(ALL_TOOLS.filter(({ name }) => name.includes("bondpad")).map((tool) => {
  const names = /\(args: ([^]*?)\): Promise/.exec(tool.description)[1].match(/\w+(?=\??:)/g) ?? [];
  return { name: tool.name, schema: { properties: Object.fromEntries(names.map((name) => [name, 1])) } };
}))`;

const scriptOutputs = ({ input }) => input.filter(({ type }) => type === "custom_tool_call_output");

/** Codex gives its recent models one tool that runs JavaScript, from which they list and call the others. */
export const codexScripts = {
  path: openAiResponses.path,
  tools(body) {
    const [listing] = scriptOutputs(body);
    return listing ? JSON.parse(listing.output.at(-1).text) : [];
  },
  results: (body) => scriptOutputs(body).slice(1),
  reply(turn, body) {
    const run = (id, input) =>
      responseWith(id, body.model, { type: "custom_tool_call", call_id: id, name: "exec", input });
    if (scriptOutputs(body).length === 0) return run("call_listing", LISTING_SCRIPT);
    if (!turn.tool) return openAiResponses.reply(turn, body);
    return run(turn.id, `text(await tools.${turn.tool.name}(${JSON.stringify(turn.args)}))`);
  },
};

/** No client streams from this one. */
export const openAiChat = {
  path: /^\/v1\/chat\/completions$/,
  tools: ({ tools = [] }) => tools.map((tool) => ({ ...tool.function, schema: tool.function.parameters })),
  results: ({ messages }) => messages.filter(({ role }) => role === "tool"),
  reply({ text = null, id, tool, args }, { model }) {
    const call = tool && {
      id,
      type: "function",
      function: { name: tool.name, arguments: JSON.stringify(args) },
    };
    const message = { role: "assistant", content: text, tool_calls: call && [call] };
    const choices = [{ index: 0, message, finish_reason: call ? "tool_calls" : "stop" }];
    return { whole: { id: `chat_${id}`, object: "chat.completion", created: 1, model, choices } };
  },
};
