import type { z } from "zod";
import { counted } from "../../../shared/base/text.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { getManifest } from "../../tools/files.ts";
import { searchSources } from "../../tools/sources.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Button, Empty, Field, Notice } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { Checkbox, type Fields, Refusal, refused } from "../ui/forms.tsx";
import {
  fileUrl,
  type PageProps,
  type Project,
  projectOf,
  projectPage,
  projectUrl,
  runIn,
} from "../ui/project.tsx";
import { NextPage } from "../ui/table.tsx";

type Found = z.output<typeof searchSources.output>;

/** A call reads at most 500 files, so a page makes calls until it has enough to show. */
const ENOUGH_MATCHES = 50;
const MAX_CALLS = 100;

async function search(c: EdgeContext, project: Project, { matchCase, ...request }: Fields) {
  const { manifestVersion } = await runIn(c, project, getManifest);
  const args = { ...request, ignoreCase: !matchCase, lossy: true, manifestVersion };
  const found = await runIn(c, project, searchSources, args);
  for (
    let calls = 1;
    found.nextCursor && found.matches.length < ENOUGH_MATCHES && calls < MAX_CALLS;
    calls++
  ) {
    const more = await runIn(c, project, searchSources, { ...args, cursor: found.nextCursor });
    found.matches.push(...more.matches);
    found.skippedFiles += more.skippedFiles;
    if (found.skippedPaths.length === 0) found.skippedPaths = more.skippedPaths;
    found.nextCursor = more.nextCursor;
  }
  return found;
}

/** Where a long line's start was cut off, the column no longer says where the match is. */
function Preview({ preview, column, length }: Found["matches"][number]) {
  const [start, end] = [column - 1, column - 1 + length];
  if (preview.startsWith("…")) return <code>{preview}</code>;
  return (
    <code>
      {preview.slice(0, start)}
      <mark>{preview.slice(start, end)}</mark>
      {preview.slice(end)}
    </code>
  );
}

function Matches({ c, project, found }: PageProps & { found: Found }) {
  return (
    <>
      {found.matches.length === 0 && (
        <Empty>
          {found.nextCursor ? "No match so far. The next page searches more files." : "No matches."}
        </Empty>
      )}
      {[...Map.groupBy(found.matches, ({ path }) => path)].map(([path, matches]) => (
        <section class="panel">
          <header>
            <a href={fileUrl(project, path)}>{path}</a>
          </header>
          {matches.map((match) => (
            <a class="hit" href={fileUrl(project, path, match.line)}>
              <span class="muted">{match.line}</span> <Preview {...match} />
            </a>
          ))}
        </section>
      ))}
      {found.skippedFiles > 0 && (
        <p class="hint">
          {counted(found.skippedFiles, "file")} could not be searched as text, such as{" "}
          {found.skippedPaths.join(", ")}.
        </p>
      )}
      <NextPage c={c} cursor={found.nextCursor} />
    </>
  );
}

export const searchPages = consoleHandler().get("/search", async (c) => {
  const project = await projectOf(c);
  const filters = queryOf(c, "query", "glob", "matchCase", "wholeWord", "regex", "cursor");
  const found = filters.query ? await search(c, project, filters).catch(refused) : undefined;
  return projectPage(
    c,
    project,
    { tab: "Files", title: "Search", status: found instanceof Refusal ? found.status : 200 },
    <>
      <form class="row" role="search" action={projectUrl(project, "search")}>
        <Field label="Text" name="query" type="search" value={filters.query} required />
        <Field label="In files" name="glob" value={filters.glob} placeholder="All, or a glob: rtl/**" />
        <Checkbox label="Match case" name="matchCase" checked={"matchCase" in filters} />
        <Checkbox label="Whole word" name="wholeWord" checked={"wholeWord" in filters} />
        <Checkbox label="Regex" name="regex" checked={"regex" in filters} />
        <Button>Search</Button>
      </form>
      {found instanceof Refusal ? (
        <Notice tone="danger">{found.failure.message}</Notice>
      ) : (
        found && <Matches c={c} project={project} found={found} />
      )}
    </>,
  );
});
