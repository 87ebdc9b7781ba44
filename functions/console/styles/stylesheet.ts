// The Worker is one module, so its stylesheet and logo are strings.
import { createHash } from "node:crypto";
import { Hono } from "hono";
import type { EdgeEnv } from "../../../shared/edge/http/edge.ts";
import { components } from "./components.ts";
import { projects } from "./projects.ts";
import { review } from "./review.ts";
import { shell } from "./shell.ts";

/** An address that names the content, so that a browser may keep it for good. */
export function asset(path: string, type: string, content: string) {
  const version = createHash("sha256").update(content).digest("hex").slice(0, 12);
  return { path, type, content, version, url: `${path}?v=${version}` };
}

export const stylesheet = asset(
  "/console/style.css",
  "text/css; charset=utf-8",
  shell + components + projects + review,
);

/** A die, and the pads around it. */
export const logo = asset(
  "/console/logo.svg",
  "image/svg+xml",
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
<rect width="32" height="32" rx="7" fill="#0b6b66"/>
<rect x="11" y="11" width="10" height="10" rx="1.5" fill="#fff"/>
<path d="M9.5 6.5h13M9.5 25.5h13M6.5 9.5v13M25.5 9.5v13" stroke="#f4c76b" stroke-width="3" stroke-dasharray="2.6 2.6"/>
</svg>`,
);

export function serveAssets(...served: ReturnType<typeof asset>[]) {
  const assets = new Hono<EdgeEnv>();
  for (const { path, type, content, version } of served) {
    assets.get(path, (c) => {
      const life = c.req.query("v") === version ? "max-age=31536000, immutable" : "max-age=300";
      c.header("cache-control", `public, ${life}`);
      return c.body(content, 200, { "content-type": type });
    });
  }
  return assets;
}

export const assets = serveAssets(stylesheet, logo);
