// How each client is pointed at the mock model, kept from calling home, and asked one question.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { anthropic, codexScripts, gemini, openAiChat, openAiResponses } from "./provider-apis.ts";

const KEY = "a-dummy-key";

const openAi = (url) => ({ OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: KEY, MODEL: "mock" });

/** The manual's program lies beside the packages that it imports. */
function askProgram({ folder, run }, code, question) {
  writeFileSync(join(folder, "ask.mjs"), code);
  return run("node", join(folder, "ask.mjs"), question);
}

const GEMINI_SETTINGS = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  security: { auth: { selectedType: "gemini-api-key" } },
  tools: { useRipgrep: false },
};

const codexSettings = (url) => `model_provider = "mock"
check_for_update_on_startup = false
cli_auth_credentials_store = "file"
mcp_oauth_credentials_store = "file"
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features.apps = false
features.plugins = false
features.remote_plugin = false
features.api_key_model_discovery = false
features.daemon_auto_start = false
features.daemon_updates = false

[model_providers.mock]
name = "Mock"
base_url = "${url}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
`;

/** Codex chooses by the model's name how to offer tools. One that it does not know gets plain functions. */
const codexWith = (model, api) => ({
  heading: "Codex",
  api,
  variables: openAi,
  async ask({ run, shell, write }, code, question, url) {
    write(".codex/config.toml", codexSettings(url));
    await shell(code);
    const approval = 'mcp_servers.bondpad.default_tools_approval_mode="approve"';
    return run("codex", "exec", "--skip-git-repo-check", "--model", model, "--config", approval, question);
  },
});

/** `ask` gives what the client printed. A client without `api` has no model, and is given the calls instead. */
export const CLIENTS = {
  "claude-code": {
    heading: "Claude Code",
    api: anthropic,
    variables: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_ERROR_REPORTING: "1",
      DISABLE_TELEMETRY: "1",
    }),
    async ask({ folder, run, shell }, code, question) {
      // No package's install script is run but this one, which puts the program in its place.
      await run("node", join(folder, "node_modules/@anthropic-ai/claude-code/install.cjs"));
      await shell(code);
      return run("claude", "--print", question, "--tools", "", "--allowedTools", "mcp__bondpad");
    },
  },
  gemini: {
    heading: "Gemini CLI",
    api: gemini,
    variables: (url) => ({
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: KEY,
      GEMINI_CLI_TRUST_WORKSPACE: "true",
      GEMINI_FORCE_FILE_STORAGE: "true",
      METADATA_SERVER_DETECTION: "none",
    }),
    async ask({ run, shell, write }, code, question) {
      write(".gemini/settings.json", JSON.stringify(GEMINI_SETTINGS));
      await shell(code);
      return run("gemini", "--model", "mock", "--approval-mode", "yolo", "--prompt", question);
    },
  },
  codex: codexWith("gpt-6.2-sol", codexScripts),
  "codex-plain": codexWith("mock", openAiResponses),
  inspector: {
    heading: "MCP Inspector",
    variables: () => ({ MCP_INSPECTOR_SECRET_STORE: "memory" }),
    async call({ run, shell }, code, calls) {
      const { tools } = JSON.parse(await shell(code));
      const withOtherMethod = code.replace("--method tools/list", '--method tools/call "$@"');
      const results = [];
      for (const { tool, args } of calls) {
        const pairs = Object.entries(args).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
        results.push(
          await run("sh", "-ec", withOtherMethod, "sh", "--tool-name", tool, "--tool-arg", ...pairs),
        );
      }
      return { tools, results };
    },
  },
  agents: {
    heading: "OpenAI Agents SDK",
    api: openAiResponses,
    strict: true,
    variables: (url) => ({ ...openAi(url), OPENAI_AGENTS_DISABLE_TRACING: "1" }),
    ask: askProgram,
  },
  langchain: {
    heading: "LangChain",
    api: openAiChat,
    variables: (url) => ({ ...openAi(url), LANGSMITH_TRACING: "false" }),
    ask: askProgram,
  },
  "ai-sdk": { heading: "Vercel AI SDK", api: openAiResponses, variables: openAi, ask: askProgram },
};
