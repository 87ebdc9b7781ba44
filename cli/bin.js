#!/usr/bin/env node
import { followLauncher, nodeIsRecent, rerunUnderRecentNode } from "./launcher/node.js";

if (nodeIsRecent()) {
  followLauncher();
  const { prepareCheckout } = await import("./launcher/checkout.js");
  prepareCheckout();
  // npm runs scripts in the package's folder, but paths are meant from where the command was typed.
  const { INIT_CWD, npm_package_name } = process.env;
  if (
    INIT_CWD &&
    npm_package_name === "bondpad" &&
    /^(start|bondpad)$/.test(process.env.npm_lifecycle_event ?? "")
  ) {
    process.chdir(INIT_CWD);
  }
  await import(new URL("../dist/cli/main.js", import.meta.url).href);
} else {
  rerunUnderRecentNode();
}
