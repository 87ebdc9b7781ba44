// The views in the chat, by the MCP Apps extension: which tools open them, and their resources.
import { type McpServer, ResourceNotFoundError } from "@modelcontextprotocol/server";

const EXTENSION = "io.modelcontextprotocol/ui";
const MIME_TYPE = "text/html;profile=mcp-app";

/** A client draws a view for every call of a tool that opens one, so no tool that a model calls many times does. */
const VIEWS = [
  { name: "tests", title: "Test results", opensOn: ["tests.run"], calls: ["tests.result", "jobs.log"] },
  {
    name: "waves",
    title: "Waveform viewer",
    opensOn: ["waves.compare", "jobs.run"],
    calls: ["jobs.result", "waves.sample", "waves.find", "waves.compare", "waves.trace"],
  },
  { name: "draft", title: "Draft", opensOn: ["drafts.review", "drafts.submit"], calls: ["drafts.review"] },
  {
    name: "hierarchy",
    title: "Module hierarchy",
    opensOn: ["sources.hierarchy"],
    calls: ["sources.hierarchy", "workspace.files.view"],
  },
] as const;

export type ViewName = (typeof VIEWS)[number]["name"];
export type ViewTool = (typeof VIEWS)[number]["calls"][number];

/** Gives a view's whole page, which is the same for everyone. */
export type ViewPages = (name: ViewName, title: string) => string;

const uriOf = ({ name }: { name: ViewName }) => `ui://bondpad/${name}.html`;

/** What a tool's `_meta` says of views. The `openai/` keys are ChatGPT's older names for the same. */
export function viewMeta(tool: string) {
  const opened = VIEWS.find(({ opensOn }) => opensOn.some((name) => name === tool));
  const isCalled = VIEWS.some(({ calls }) => calls.some((name) => name === tool));
  return {
    ...(opened && { ui: { resourceUri: uriOf(opened) }, "openai/outputTemplate": uriOf(opened) }),
    ...(isCalled && { "openai/widgetAccessible": true }),
  };
}

const _meta = {
  ui: {
    csp: { connectDomains: [], resourceDomains: [] },
    prefersBorder: true,
    availableDisplayModes: ["inline", "fullscreen"],
  },
};

/** A stateless server cannot know whether a 2025 client draws views, so it offers them to all. */
export function serveViews({ server }: McpServer, pageOf: ViewPages): void {
  server.registerCapabilities({ resources: {}, extensions: { [EXTENSION]: {} } });
  server.setRequestHandler("resources/list", () => ({
    resources: VIEWS.map((view) => ({
      uri: uriOf(view),
      name: view.name,
      title: view.title,
      description: "A view's code, for the chat client. It holds no project data.",
      mimeType: MIME_TYPE,
      _meta,
    })),
  }));
  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [] }));
  server.setRequestHandler("resources/read", ({ params: { uri } }) => {
    const view = VIEWS.find((each) => uriOf(each) === uri);
    // The URI is repeated in the reply, which has a cap.
    if (!view)
      throw new ResourceNotFoundError(uri.slice(0, 200), "No such resource. resources/list has them all.");
    return { contents: [{ uri, mimeType: MIME_TYPE, text: pageOf(view.name, view.title), _meta }] };
  });
}
