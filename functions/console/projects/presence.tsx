// The file page tells which file is open and which lines are selected.
import { z } from "zod";
import { filePath, positive, uuid } from "../../../shared/base/fields.ts";
import { defineInternalAction } from "../../../shared/edge/actions/internal.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { consoleHandler } from "../ui/app.tsx";
import { BareForm } from "../ui/bare-form.tsx";
import { allowOwnScript } from "../ui/headers.ts";
import { type Project, projectUrl } from "../ui/project.tsx";
import { readForm, run } from "../ui/session.ts";

export const reportEditor = defineInternalAction({
  name: "console.editor",
  opensWith: "workspace.status",
  input: {
    tab: uuid,
    path: filePath.optional(),
    startLine: positive.optional(),
    endLine: positive.optional(),
  },
  output: z.object({}),
  run({ tab, path, startLine = null, endLine = null }, { workspace, principal }) {
    workspace.editors.report(
      principal.userId,
      tab,
      path === undefined ? undefined : { path, startLine, endLine },
    );
    return {};
  },
});

const SCRIPT = `
const form = document.querySelector("form.presence");
const lineOf = (node) => Number((node?.closest ? node : node?.parentElement)?.closest(".source > div")?.id.slice(1));

function selectedLines() {
  const { anchorNode, focusNode, isCollapsed } = getSelection();
  const lines = isCollapsed ? [] : [lineOf(anchorNode), lineOf(focusNode)].filter(Boolean);
  const [startLine, endLine] = lines.length > 0 ? lines.sort((a, b) => a - b) : [/^#L([1-9]\\d*)$/.exec(location.hash)?.[1]];
  return startLine ? { startLine, endLine: endLine ?? startLine } : {};
}

function report(fields) {
  navigator.sendBeacon(form.action, new URLSearchParams({ ...Object.fromEntries(new FormData(form)), ...fields }));
}

let timer;
function reportAfter(delay) {
  clearTimeout(timer);
  timer = setTimeout(() => {
    report(selectedLines());
    reportAfter(30000);
  }, delay);
}

addEventListener("pageshow", () => reportAfter(0));
addEventListener("hashchange", () => reportAfter(0));
document.addEventListener("selectionchange", () => reportAfter(250));
addEventListener("pagehide", () => report({ path: "" }));
`;

export function presenceReporter(c: EdgeContext, project: Project, path: string) {
  allowOwnScript(c);
  return (
    <div hidden>
      <BareForm c={c} action={projectUrl(project, "presence")} class="presence">
        <input type="hidden" name="tab" value={crypto.randomUUID()} />
        <input type="hidden" name="path" value={path} />
      </BareForm>
      <script type="module" src={projectUrl(project, "presence.js")} />
    </div>
  );
}

export const presenceRoutes = consoleHandler()
  .get("/presence.js", (c) => c.body(SCRIPT, 200, { "content-type": "text/javascript; charset=utf-8" }))
  .post("/presence", async (c) => {
    await run(c, reportEditor, {
      ...Object.fromEntries(await readForm(c)),
      projectId: c.req.param("projectId"),
    });
    return c.body(null, 204);
  });
