import type { z } from "zod";
import type { Failure } from "../../../shared/base/errors.ts";
import { counted } from "../../../shared/base/text.ts";
import { defineInternalAction } from "../../../shared/edge/actions/internal.ts";
import { wholeHierarchy } from "../../../shared/sources/hierarchy.ts";
import { hierarchy, hierarchyRequest } from "../../tools/sources.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Badge, Button, Card, Empty, Field, LinkButton, Notice } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { Checkbox, type Fields, Refusal, refused } from "../ui/forms.tsx";
import { fileUrl, type Project, projectOf, projectPage, projectUrl, runIn } from "../ui/project.tsx";
import { TreeDrawing } from "./tree.tsx";

/** The whole tree at once, where the tool gives it a page at a time. */
export const drawHierarchy = defineInternalAction({
  name: "console.hierarchy",
  opensWith: hierarchy.name,
  input: hierarchyRequest,
  output: hierarchy.output.pick({
    root: true,
    candidates: true,
    entries: true,
    duplicates: true,
    totalDuplicates: true,
    warnings: true,
  }),
  *run({ root, glob, includeTestbenches }, { workspace }) {
    const { tree, ...rest } = yield* wholeHierarchy(workspace, { root, glob, includeTestbenches });
    return { ...rest, entries: tree };
  },
});

const STATES = [
  { state: "repeated", tone: "neutral", meaning: "Its instances are drawn where the module first appears." },
  { state: "missing", tone: "danger", meaning: "No chosen file declares the module." },
  { state: "deep", tone: "info", meaning: "It has instances below the last level drawn." },
] as const;

function Design(props: { project: Project; filters: Fields; design: z.output<typeof drawHierarchy.output> }) {
  const { project, filters, design } = props;
  const { entries, candidates, duplicates, totalDuplicates, warnings = [] } = design;
  const rootUrl = (root: string) =>
    projectUrl(project, `hierarchy?${new URLSearchParams({ ...filters, root }).toString()}`);
  const states = STATES.filter(({ state }) => entries.some((entry) => entry.state === state));
  return (
    <>
      {warnings.map((warning) => (
        <Notice tone="warning">{warning}</Notice>
      ))}
      {entries.length === 0 ? (
        <Empty>There is no Verilog or SystemVerilog module to draw.</Empty>
      ) : (
        <section class="panel">
          <header>
            <span>
              {counted(entries.length - 1, "instance")} under <code>{design.root}</code>
            </span>
            <span>Each name links to its source line.</span>
          </header>
          <TreeDrawing entries={entries} project={project} rootUrl={rootUrl} />
        </section>
      )}
      {states.length > 0 && (
        <dl>
          {states.map(({ state, tone, meaning }) => (
            <>
              <dt>
                <Badge tone={tone}>{state}</Badge>
              </dt>
              <dd class="muted">{meaning}</dd>
            </>
          ))}
        </dl>
      )}
      {candidates.length > 0 && (
        <Card title="Other top modules" description="No module instantiates these. Choose one to draw it.">
          <div class="actions">
            {candidates.map(({ module, path, nodes }) => (
              <LinkButton href={rootUrl(module)} title={`${path}, ${counted(nodes - 1, "instance")}`}>
                <code>{module}</code>
              </LinkButton>
            ))}
          </div>
        </Card>
      )}
      {duplicates.length > 0 && (
        <details>
          <summary>{counted(totalDuplicates, "module")} declared more than once</summary>
          <p class="muted">The first file is the one drawn. Narrow the files to draw another.</p>
          <ul>
            {duplicates.map(({ module, paths }) => (
              <li>
                <code>{module}</code>
                {paths.map((path, index) => [
                  index === 0 ? ": " : ", ",
                  <a href={fileUrl(project, path)}>{path}</a>,
                ])}
              </li>
            ))}
          </ul>
        </details>
      )}
    </>
  );
}

function DrawFailure({ project, failure }: { project: Project; failure: Failure }) {
  if (failure.code !== "COMPLEXITY_LIMIT_EXCEEDED") return <Notice tone="danger">{failure.message}</Notice>;
  return (
    <Notice tone="warning">
      <strong>Too large to draw at once</strong>
      <p>{failure.message}</p>
      <p>
        Enter a glob under Files above, or choose the design's files in the{" "}
        <a href={projectUrl(project, "settings#rtl")}>RTL settings</a>.
      </p>
    </Notice>
  );
}

export const hierarchyPages = consoleHandler().get("/hierarchy", async (c) => {
  const project = await projectOf(c);
  const filters = queryOf(c, "root", "glob", "includeTestbenches");
  const design = await runIn(c, project, drawHierarchy, filters).catch(refused);
  const drawn = design instanceof Refusal ? undefined : design;
  const modules = [
    ...(drawn?.candidates ?? []),
    ...(drawn?.entries.filter((entry) => entry.declaredAt) ?? []),
  ];
  return projectPage(
    c,
    project,
    { tab: "Hierarchy", status: design instanceof Refusal ? design.status : 200 },
    <>
      <form class="row" action={projectUrl(project, "hierarchy")}>
        <Field
          label="Root module"
          name="root"
          value={filters.root}
          placeholder={drawn?.root ?? undefined}
          list="modules"
        />
        <datalist id="modules">
          {[...new Set(modules.map(({ module }) => module))].map((module) => (
            <option value={module} />
          ))}
        </datalist>
        <Field label="Files" name="glob" value={filters.glob} placeholder="All, or a glob: rtl/**" />
        <Checkbox
          label="Include testbenches"
          name="includeTestbenches"
          checked={filters.includeTestbenches === "true"}
        />
        <Button>Draw</Button>
      </form>
      {design instanceof Refusal ? (
        <DrawFailure project={project} failure={design.failure} />
      ) : (
        <Design project={project} filters={filters} design={design} />
      )}
    </>,
  );
});
