// Where one client is installed and run: a folder of its own, an empty home, and none of the developer's variables.
import { execFile, execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";

const RUN_MILLISECONDS = 300_000;

export function install(folder, packages) {
  const stamp = join(folder, ".installed");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === packages.join(" ")) return;
  console.error(`Installing ${packages.join(" ")}…`);
  mkdirSync(folder, { recursive: true });
  const flags = ["--prefix", folder, "--ignore-scripts", "--save-exact", "--no-audit", "--loglevel=error"];
  execFileSync("npm", ["install", ...flags, ...packages], { cwd: folder, stdio: ["ignore", "ignore", 2] });
  writeFileSync(stamp, packages.join(" "));
}

/** `proxy` gets every request that is not for loopback, from each client that honours the usual variables. */
export function workplace(folder, home, proxy, variables) {
  const cwd = join(home, "work");
  mkdirSync(cwd, { recursive: true });
  const proxies = { http_proxy: proxy, https_proxy: proxy, no_proxy: "127.0.0.1,localhost" };
  const env = {
    PATH: [join(folder, "node_modules/.bin"), dirname(process.execPath), process.env.PATH].join(delimiter),
    HOME: home,
    TMPDIR: home,
    NODE_USE_ENV_PROXY: "1",
    ...proxies,
    ...Object.fromEntries(Object.entries(proxies).map(([name, value]) => [name.toUpperCase(), value])),
    ...variables,
  };

  async function run(program, ...args) {
    const running = promisify(execFile)(program, args, { cwd, env, timeout: RUN_MILLISECONDS });
    running.child.stdin.end();
    const { stdout } = await running.catch(({ killed, stdout, stderr, message }) => {
      const output = stdout || stderr ? stdout + stderr : message;
      throw new Error(`${program} ${killed ? "did not end in time" : "failed"}:\n${output.slice(-4000)}`);
    });
    return stdout;
  }
  function write(path, text) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
  return { folder, run, write, shell: (script) => run("sh", "-ec", script) };
}
