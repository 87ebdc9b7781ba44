// Runs one development command with a recent Node, the packages installed and the build fresh.
import { spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { nodeIsRecent, rerunUnderRecentNode } from "../cli/launcher/node.js";

if (nodeIsRecent()) {
  const { prepareCheckout, root } = await import("../cli/launcher/checkout.js");
  prepareCheckout();
  const [command = "", ...args] = process.argv.slice(2);
  const PATH = join(root, "node_modules", ".bin") + delimiter + process.env.PATH;
  const { status } = spawnSync(command, args, { cwd: root, stdio: "inherit", env: { ...process.env, PATH } });
  process.exit(status ?? 1);
} else {
  rerunUnderRecentNode();
}
