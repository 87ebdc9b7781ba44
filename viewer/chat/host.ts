// What a view agrees with the chat client: its colours, its size and whether it fills the screen.
import type {
  LATEST_PROTOCOL_VERSION,
  McpUiHostContext,
  McpUiInitializedNotification,
  McpUiInitializeRequest,
  McpUiInitializeResult,
  McpUiOpenLinkRequest,
  McpUiRequestDisplayModeRequest,
  McpUiSizeChangedNotification,
  McpUiStyleVariableKey,
} from "@modelcontextprotocol/ext-apps";
import * as z from "zod/mini";
import { button } from "../dom.ts";
import { isObject, notify, on, request } from "./channel.ts";

const PROTOCOL_VERSION: typeof LATEST_PROTOCOL_VERSION = "2026-01-26";

/** The colours of verdicts stay the console's own. A host's font files are not loaded. */
const VARIABLES: Record<string, McpUiStyleVariableKey> = {
  "--surface": "--color-background-primary",
  "--sunken": "--color-background-secondary",
  "--text": "--color-text-primary",
  "--muted": "--color-text-secondary",
  "--line": "--color-border-tertiary",
  "--sans": "--font-sans",
};

const page = document.documentElement;
let context: McpUiHostContext = {};
let opensLinks = false;

const isFullscreen = () => context.displayMode === "fullscreen";

async function switchMode() {
  const params = { mode: isFullscreen() ? "inline" : "fullscreen" } as const;
  const asked: McpUiRequestDisplayModeRequest = { method: "ui/request-display-mode", params };
  const { mode } = z.parse(z.object({ mode: z.enum(["inline", "fullscreen", "pip"]) }), await request(asked));
  adopt({ displayMode: mode });
}

/** If the host refuses, the view stays as it is. */
export const modeButton = button({ class: "mode", hidden: "" }, () => void switchMode().catch(() => {}));

function adopt(change: McpUiHostContext) {
  context = { ...context, ...change };
  const { theme = "", styles, safeAreaInsets, availableDisplayModes } = context;
  page.style.colorScheme = theme;
  for (const [own, hosts] of Object.entries(VARIABLES))
    page.style.setProperty(own, styles?.variables?.[hosts] ?? null);
  const { top = 0, right = 0, bottom = 0, left = 0 } = safeAreaInsets ?? {};
  document.body.style.padding = `${top}px ${right}px ${bottom}px ${left}px`;
  page.classList.toggle("fullscreen", isFullscreen());
  modeButton.hidden = !availableDisplayModes?.includes("fullscreen");
  modeButton.textContent = isFullscreen() ? "Shrink" : "Expand";
}

function reportHeight() {
  const height = Math.ceil(document.body.getBoundingClientRect().height);
  notify({
    method: "ui/notifications/size-changed",
    params: { height },
  } satisfies McpUiSizeChangedNotification);
}

export async function connect(): Promise<void> {
  on("ping", () => {});
  on("ui/notifications/host-context-changed", (params) =>
    adopt(z.parse(z.custom<McpUiHostContext>(isObject), params)),
  );
  const greeting: McpUiInitializeRequest = {
    method: "ui/initialize",
    params: {
      appInfo: { name: "bondpad", version: page.dataset.version ?? "" },
      // oxlint-disable-next-line typescript/no-deprecated -- The extension asks for both, while hosts read only this one.
      appCapabilities: { availableDisplayModes: ["inline", "fullscreen"] },
      protocolVersion: PROTOCOL_VERSION,
    },
  };
  const host = z.parse(z.custom<Partial<McpUiInitializeResult>>(isObject), await request(greeting));
  opensLinks = host.hostCapabilities?.openLinks !== undefined;
  adopt(host.hostContext ?? {});
  notify({ method: "ui/notifications/initialized" } satisfies McpUiInitializedNotification);
  new ResizeObserver(reportHeight).observe(document.body);
}

/** A sandboxed frame cannot follow a link itself. False if the host did not open it either. */
export async function openLink(url: string): Promise<boolean> {
  const asked: McpUiOpenLinkRequest = { method: "ui/open-link", params: { url } };
  const reply = opensLinks && (await request(asked).catch(() => undefined));
  return isObject(reply) && !reply.isError;
}
