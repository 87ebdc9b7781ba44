import { CallError } from "../base/errors.ts";

/** The ways in. Each kind of connection opens exactly one, so no token works where it was not meant to. */
export const DOOR_OF = {
  api: "tools",
  oauth: "tools",
  hook: "tools",
  slack: "tools",
  admin: "admin",
  session: "console",
  link: "sign-in",
  runner: "runner",
  "pool-runner": "runner",
} as const;

export type ConnectionKind = keyof typeof DOOR_OF;
export type Door = (typeof DOOR_OF)[ConnectionKind];

const WRONG_DOOR: Record<Door, string> = {
  tools: "This token does not open the tools. Make one that does with /admin/tokens/create.",
  admin: "/admin needs an admin token, and this is not one.",
  runner: "This is not a runner's token. Make one with /admin/runners/create.",
  console: "You are not signed in. Sign in again.",
  "sign-in": "This is not a sign-in link. Ask an administrator for one.",
};

export const wrongDoor = (door: Door): CallError => new CallError("UNAUTHENTICATED", WRONG_DOOR[door]);
