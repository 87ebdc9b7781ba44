import type { Failure } from "../../../shared/base/errors.ts";
import { defineInternalAction } from "../../../shared/edge/actions/internal.ts";
import { wholeHierarchy } from "../../../shared/sources/hierarchy.ts";
import { hierarchy, hierarchyRequest } from "../../tools/sources.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Button, Field, Notice } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { Checkbox, Refusal, refused } from "../ui/forms.tsx";
import { fileUrl, type Project, projectOf, projectPage, projectUrl, runIn } from "../ui/project.tsx";
import { Design } from "../views/design.tsx";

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
  const rootUrl = (root: string) =>
    projectUrl(project, `hierarchy?${new URLSearchParams({ ...filters, root }).toString()}`);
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
        <Design design={design} fileUrl={(path, line) => fileUrl(project, path, line)} rootUrl={rootUrl} />
      )}
    </>,
  );
});
