import { globSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { defineConfig, type OxlintOverride } from "oxlint";
import { LAYOUT } from "./layout.ts";

const sources = globSync("{viewer,shared,functions,cli}/**/*.{ts,tsx,mts,cts,js,jsx,mjs,cjs}", {
  cwd: import.meta.dirname,
});
const loose = sources.filter((file) => !LAYOUT.includes(dirname(file)));
if (loose.length > 0) throw new Error(`These files lie in no folder of layout.ts: ${loose.join(", ")}.`);

/** The linter does not follow a path in a template, in JSDoc or in `declare module`. */
const UNSEEN_IMPORT = /\bimport\(\s*`\.|(\*.*\bimport\(|@import\b.*|\bdeclare module )["']\./;
const unseen = sources.filter((file) =>
  UNSEEN_IMPORT.test(readFileSync(join(import.meta.dirname, file), "utf8")),
);
if (unseen.length > 0) throw new Error(`Use a plain import, which can be checked, in ${unseen.join(", ")}.`);

/** Refuses every relative import but those of the folder itself and of the folders above it. */
function importsOf(folder: string, own = ["*"]): OxlintOverride {
  const above = LAYOUT.slice(0, LAYOUT.indexOf(folder)).map((other) => join(relative(folder, other), "*"));
  const allowed = [...own, ...above, relative(folder, "package.json")];
  const group = ["./**", "../**", ...allowed.map((path) => `!${path.startsWith("..") ? "" : "./"}${path}`)];
  const message = `${folder} may import only from the folders above it in layout.ts.`;
  return {
    files: [`${folder}/*`],
    rules: { "no-restricted-imports": ["error", { patterns: [{ group, message }] }] },
  };
}

export default defineConfig({
  plugins: ["eslint", "typescript", "unicorn", "oxc", "import", "promise"],
  categories: { correctness: "error" },
  rules: {
    eqeqeq: "error",
    "no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }],
    "import/no-cycle": ["error", { ignoreTypes: false }],
    "typescript/ban-ts-comment": "error",
    "typescript/consistent-type-assertions": ["error", { assertionStyle: "never" }],
    "typescript/no-explicit-any": "error",
    "typescript/no-floating-promises": "error",
    "typescript/no-misused-promises": "error",
    "typescript/no-non-null-assertion": "error",
    "typescript/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
  },
  overrides: [
    {
      files: ["viewer/**", "functions/**", "shared/**", "cli/**", "scripts/**"],
      rules: {
        "typescript/no-deprecated": "error",
        "typescript/no-unsafe-argument": "error",
        "typescript/no-unsafe-assignment": "error",
        "typescript/no-unsafe-call": "error",
        "typescript/no-unsafe-member-access": "error",
        "typescript/no-unsafe-return": "error",
      },
    },
    // The rule on folders sees neither `require` nor `import("…")` as a type.
    {
      files: ["viewer/**", "functions/**", "shared/**", "cli/**"],
      // Its types are global, and an import statement would end that.
      excludeFiles: ["shared/base/workerd.d.ts"],
      rules: { "typescript/consistent-type-imports": "error", "typescript/no-require-imports": "error" },
    },
    ...LAYOUT.map((folder) => importsOf(folder)),
    // Each tool group can be deployed alone, so it imports no other.
    { ...importsOf("functions/tools", []), excludeFiles: ["functions/tools/index.ts"] },
    {
      files: ["test/**"],
      plugins: ["vitest"],
      rules: {
        "vitest/no-disabled-tests": "error",
        "vitest/no-focused-tests": "error",
        "vitest/expect-expect": ["error", { assertFunctionNames: ["expect", "expect*", "eventually"] }],
      },
    },
  ],
});
