import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The headless shell draws pages as the whole browser does, and opens them for much less CPU time. */
const NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];

const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  const onPath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  return process.env.CHROMIUM_PATH || onPath.find(existsSync);
}

export const launchOptions = () => ({ executablePath: findChromium(), args: QUIET });

/** Installs Debian's Chromium where that needs no password, as on a CI machine. Elsewhere it says what to do. */
export function ensureChromium() {
  if (findChromium()) return;
  if (process.getuid?.() !== 0 || !existsSync("/usr/bin/apt-get")) {
    throw new Error(
      "The browser tests need Chromium. Install it (`sudo apt-get install chromium-headless-shell`), or set CHROMIUM_PATH.",
    );
  }
  console.error("Installing Chromium…");
  const options = {
    stdio: ["ignore", "ignore", "inherit"],
    env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
  };
  execFileSync("apt-get", ["update", "--quiet"], options);
  execFileSync("apt-get", ["install", "--yes", "--quiet", "chromium-headless-shell"], options);
}
