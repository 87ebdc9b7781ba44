// Makes the README's picture: parts of the viewer's page and of the review page, side by side under captions.
import { cpSync, globSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { launchOptions } from "../support/chromium.ts";
import { serveFolder } from "../support/start-bondpad.ts";
import { mendFault } from "./story.ts";

const PICTURE = "docs/from-failure-to-fix.webp";

/** The transmitter's first frame, in the viewer's own form of address. */
const VIEW = "from=0&to=1900&in=uart_tb.dut.u_tx.&hex=state&hex=bit_index&hex=shifter&hex=tx_o&hex=ready_o";

const STYLE = `
  body { display: flex; gap: 32px; width: max-content; margin: 0; padding: 20px; background: #f6f7f9 }
  figure { display: flex; flex-direction: column; align-items: start; gap: 10px; margin: 0 }
  figcaption { padding-bottom: 4px; font: bold 19px/1.4 system-ui, sans-serif; white-space: pre }
  img { zoom: calc(1 / 1.5) }`;

const scratch = mkdtempSync(join(tmpdir(), "bondpad-picture-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));

// Without a timescale, the viewer would count the sample's clocks in seconds.
const design = join(scratch, "uart");
cpSync("cli/sample", design, { recursive: true });
for (const path of globSync(`${design}/*/*.sv`))
  writeFileSync(path, `\`timescale 1ns / 1ns\n${readFileSync(path, "utf8")}`);

await using gateway = await serveFolder({ name: "current", root: process.cwd() }, design, scratch);
const { failing, good, signal, reviewUrl } = await mendFault(gateway);

await using browser = await chromium.launch(launchOptions());
const page = await browser.newPage({ viewport: { width: 700, height: 812 }, deviceScaleFactor: 1.5 });
page.setDefaultTimeout(120_000);

async function figure(caption, selectors) {
  let images = "";
  for (const selector of selectors) {
    const png = await page.locator(selector).first().screenshot();
    images += `<img src="data:image/png;base64,${png.toString("base64")}">`;
  }
  return `<figure><figcaption>${caption}</figcaption>${images}</figure>`;
}

await page.goto(gateway.signInUrl);
const viewer = `${gateway.url}/console/projects/${gateway.projectId}/jobs/${failing}/waves`;
await page.goto(`${viewer}?against=${good}&selected=${signal}&${VIEW}`, { waitUntil: "networkidle" });
await page.locator("[aria-busy=false] .wv-findings").waitFor();
const fault = await figure(
  "1  A test fails     2  Compare with the last good commit\n3  Read the faulty line",
  [".waves-title", "#viewer"],
);

await page.goto(reviewUrl);
const fix = await figure(
  "4  The assistant fixes it in a draft, and tests again\n5  A person reviews and merges",
  [".review > .prose", "#checks", "#files .panel", "#decision button:text-is('Merge')"],
);

const sheet = await browser.newPage({ deviceScaleFactor: 1.5 });
await sheet.setContent(`<!doctype html><style>${STYLE}</style>${fault}${fix}`);
const { width, height } = await sheet.locator("body").boundingBox();
await sheet.setViewportSize({ width: Math.ceil(width), height: Math.ceil(height) });
const session = await sheet.context().newCDPSession(sheet);
const { data } = await session.send("Page.captureScreenshot", { format: "webp", quality: 85 });
const picture = Buffer.from(data, "base64");
writeFileSync(PICTURE, picture);
console.log(`${PICTURE}: ${Math.round(picture.length / 1000)} KB`);
