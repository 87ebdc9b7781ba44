export const EVENTS_ROUTE = "/slack/events";
export const INSTALL_PAGE = "/console/admin/slack";

/** `chat:write.public` lets a subscription post to a public channel without an invitation. */
export const BOT_SCOPES = ["commands", "chat:write", "chat:write.public"];

/** For `bots.info`, which names a pasted token's app. A token from Add to Slack needs no such check. */
const APP_CHECK_SCOPE = "users:read";

export const slackCallbackUrl = (origin: string) => `${origin}${INSTALL_PAGE}/callback`;

export function manifestFor(origin: string) {
  const url = origin + EVENTS_ROUTE;
  return {
    display_information: { name: "Bondpad", description: "Read, search and check your team's RTL projects." },
    features: {
      // A result that comes late is a direct message, which shows only in this tab.
      app_home: { messages_tab_enabled: true, messages_tab_read_only_enabled: true },
      bot_user: { display_name: "bondpad" },
      slash_commands: [
        {
          command: "/bondpad",
          url,
          description: "Read, search and check RTL projects",
          usage_hint: "help | use PROJECT | search TEXT | read PATH | check | test",
          should_escape: false,
        },
      ],
    },
    oauth_config: {
      redirect_urls: [slackCallbackUrl(origin)],
      scopes: { bot: [...BOT_SCOPES, APP_CHECK_SCOPE] },
    },
    settings: {
      event_subscriptions: { request_url: url, bot_events: ["app_uninstalled", "tokens_revoked"] },
      interactivity: { is_enabled: true, request_url: url },
      org_deploy_enabled: false,
      socket_mode_enabled: false,
      token_rotation_enabled: false,
    },
  };
}
