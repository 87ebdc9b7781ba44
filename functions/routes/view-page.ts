// A view in the chat as one page, which needs nothing else. Its code is in viewer/chat/.
import { chatScripts, styles as viewerStyles } from "#viewer";
import { VERSION } from "../../shared/base/version.ts";
import type { ViewName, ViewPages } from "../../shared/edge/mcp/views.ts";
import { chat } from "../console/styles/chat.ts";
import { components } from "../console/styles/components.ts";
import { shell } from "../console/styles/shell.ts";
import { stylesheet } from "../console/styles/stylesheet.ts";

/** A page must fit one response, so the largest leaves out the styles that it does not use. */
const stylesOf = (name: ViewName) =>
  name === "waves" ? shell + components + viewerStyles : stylesheet.content;

export const viewPage: ViewPages = (name, title) => `<!doctype html>
<html lang="en" data-version="${VERSION}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${stylesOf(name)}${chat}</style>
</head>
<body><script type="module">${chatScripts[name]}</script></body>
</html>`;
