import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { LongestFirst } from "./test/support/sequencer.ts";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    setupFiles: "test/support/each-file.ts",
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 10_000 } },
    // A test spends much of its time waiting for another process, so there are more workers than cores.
    maxWorkers: Math.min(availableParallelism() + 2, 6),
    // A worker keeps its modules from file to file, and with them its Chromium.
    isolate: false,
    // On the tests' small designs, optimizing all of Yosys's warm code costs more than it saves.
    execArgv: ["--wasm-tiering-budget=2000000000"],
    unstubEnvs: true,
    sequence: { sequencer: LongestFirst },
  },
});
