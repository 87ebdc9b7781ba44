// A checkout's `bondpad` as a real process, for the commands that run outside `npm test`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";

/** Resolves once the program has printed a line that `ready` matches. */
export async function startBondpad({ name, root }, args, variables, ready) {
  // The developer's own server, login and secret stay out of it.
  const inherited = Object.entries(process.env).filter(([key]) => !key.startsWith("BONDPAD_"));
  const env = { ...Object.fromEntries(inherited), ...variables };
  const child = spawn(process.execPath, [join(root, "cli", "bin.js"), ...args], { env });
  const closed = once(child, "close");
  const kill = () => child.kill();
  process.on("exit", kill);

  const printed = [];
  const line = await new Promise((resolve, reject) => {
    const fail = (what) => reject(new Error(`The ${name} \`${args[0]}\` ${what}:\n${printed.join("\n")}`));
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (text) =>
        ready.test(text) ? resolve(text) : printed.push(text),
      );
    }
    child.on("close", () => fail("ended"));
    setTimeout(() => fail("was not ready in five minutes"), 300_000).unref();
  });
  async function stop() {
    kill();
    await closed;
  }
  return { line, stop };
}

/** `bondpad serve` on a free port, with its data in `scratch`. Gives what it prints, and `stop`. */
export async function serveFolder(checkout, folder, scratch, flags = []) {
  const args = ["serve", folder, ...flags, "--json", "--port", "0", "--data", join(scratch, "data")];
  const state = { XDG_STATE_HOME: join(scratch, "state") };
  const { line, stop } = await startBondpad(checkout, args, state, /"adminToken"/);
  return { ...JSON.parse(line), stop, [Symbol.asyncDispose]: stop };
}
