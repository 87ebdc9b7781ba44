// The packages that are bundled into dist are not installed with Bondpad, so their licences must travel with it.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";

const Manifest = z.object({ name: z.string(), version: z.string(), license: z.string().optional() });

const Metafile = z.object({ inputs: z.record(z.string(), z.unknown()) });

/** The notice of each package that esbuild's metafiles name. */
export function thirdPartyNotices(metafiles: unknown[]): string {
  const folders = metafiles
    .flatMap((metafile) => Object.keys(Metafile.parse(metafile).inputs))
    .flatMap((input) => /^(?:.*\/)?node_modules\/(?:@[^/]+\/)?[^/]+\//.exec(input) ?? []);
  const notices = new Set([...new Set(folders)].map(noticeOf).toSorted());
  return ["Bondpad's bundles include these packages.\n", ...notices].join(`\n${"=".repeat(80)}\n\n`);
}

function noticeOf(folder: string): string {
  const read = (file: string) => readFileSync(join(folder, file), "utf8").trim();
  const { name, version, license } = Manifest.parse(JSON.parse(read("package.json")));
  const texts = readdirSync(folder)
    .filter((file) => /^(?:licen[cs]e|copying|notice)/i.test(file))
    .map(read);
  if (!license && texts.length === 0) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  return `${[`${name} ${version} (${license ?? "see below"})`, ...texts].join("\n\n")}\n`;
}
