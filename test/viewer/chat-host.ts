// A chat client: the extension's own bridge in Chromium, a sandboxed frame, and a real MCP client behind them.
import { getToolUiResourceUri } from "@modelcontextprotocol/ext-apps/app-bridge";
import { buildSync } from "esbuild";

const { outputFiles } = buildSync({
  stdin: {
    contents: 'export * from "@modelcontextprotocol/ext-apps/app-bridge";',
    resolveDir: import.meta.dirname,
  },
  bundle: true,
  globalName: "apps",
  write: false,
});

/** What the specification has a host enforce for a resource that names no domain. */
const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

async function embed({ html, args, result, context }) {
  await window.bridge?.close();
  const frame = document.createElement("iframe");
  frame.sandbox = "allow-scripts";
  frame.style = "display: block; width: 100%; border: 0";
  document.body.replaceChildren(frame);
  const capabilities = { serverTools: {}, openLinks: {} };
  const bridge = new window.apps.AppBridge(null, { name: "chat", version: "1" }, capabilities, {
    hostContext: context,
  });
  window.bridge = bridge;
  bridge.oncalltool = (params) => window.callTool(params);
  bridge.onopenlink = async ({ url }) => ((window.opened = url), {});
  bridge.onrequestdisplaymode = async ({ mode }) => ({ mode });
  bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
  bridge.oninitialized = () =>
    bridge.sendToolInput({ arguments: args }).then(() => bridge.sendToolResult(result));
  await bridge.connect(new window.apps.PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
}

/** `calls` lists what the views asked for, and `problems` all that went wrong in them. */
export async function chatIn(page, client) {
  const { tools } = await client.listTools();
  const toolOf = (name) => tools.find((tool) => tool.name === name);
  const [calls, problems] = [[], []];
  const answers: Promise<unknown>[] = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("request", (request) => problems.push(`Loaded ${request.url()}`));
  await page.exposeFunction("callTool", ({ name, arguments: args }) => {
    calls.push(name);
    // A client may hold a view to what the tool list says.
    const { annotations, inputSchema, _meta } = toolOf(name);
    if (!annotations.readOnlyHint || !_meta["openai/widgetAccessible"]) problems.push(`Called ${name}`);
    for (const key of Object.keys(args))
      if (!(key in inputSchema.properties)) problems.push(`${name} lists no ${key}`);
    const answer = client.callTool({ name, arguments: args });
    answers.push(answer);
    return answer;
  });
  await page.setContent('<!doctype html><body style="margin: 0">');
  await page.evaluate(`${outputFiles[0].text}; window.apps = apps; 0`);

  /** Calls a tool as a model would, and draws its view. `replay` draws the stored result again. */
  async function show(
    name,
    args,
    context = { theme: "light", availableDisplayModes: ["inline", "fullscreen"] },
  ) {
    const result = await client.callTool({ name, arguments: args });
    const { contents } = await client.readResource({ uri: getToolUiResourceUri(toolOf(name)) });
    const html = contents[0].text.replace(
      "<head>",
      `<head><meta http-equiv="Content-Security-Policy" content="${POLICY}">`,
    );
    const replay = () => page.evaluate(embed, { html, args, result, context });
    await replay();
    return { ...result.structuredContent, replay };
  }

  return {
    calls,
    problems,
    show,
    answered: () => Promise.allSettled(answers),
    view: page.frameLocator("iframe"),
    change: (context) => page.evaluate((change) => window.bridge.sendHostContextChange(change), context),
  };
}
