import { z } from "zod";
import { byteSize } from "../../../shared/base/limits.ts";
import { ancestors, fileName } from "../../../shared/base/paths.ts";
import { counted } from "../../../shared/base/text.ts";
import { attachment } from "../../../shared/edge/http/body.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { openFile } from "../../internal/downloads.ts";
import { list } from "../../tools/browse.ts";
import { urlWith } from "../git/parts.tsx";
import { consoleHandler } from "../ui/app.tsx";
import { Badge, Empty, LinkButton, Notice } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { Refusal, refused, SearchBox } from "../ui/forms.tsx";
import {
  fileUrl,
  type PageProps,
  type Project,
  projectOf,
  projectPage,
  projectUrl,
  runIn,
} from "../ui/project.tsx";
import { NextPage, Table } from "../ui/table.tsx";
import { FileView } from "./file-view.tsx";
import { presenceReporter } from "./presence.tsx";

const ICONS = { folder: "M1.5 3h4.5l1.5 2h7v8.5h-13z", file: "M3.5 1.5h6l3 3v10h-9zM9.5 1.5v3h3" };

const Icon = ({ kind }: { kind: keyof typeof ICONS }) => (
  <svg class={`icon ${kind}`} width="16" height="16" aria-hidden="true">
    <path d={ICONS[kind]} />
  </svg>
);

function Crumbs({ project, path }: { project: Project; path: string }) {
  const name = (place: string) => fileName(place) || project.slug;
  return (
    <nav class="crumbs" aria-label="Path">
      {(path ? ["", ...ancestors(path)] : []).map((folder) => (
        <>
          <a href={fileUrl(project, folder)}>{name(folder)}</a>
          {" / "}
        </>
      ))}
      <strong>{name(path)}</strong>
    </nav>
  );
}

function Folder({ c, project, listing }: PageProps & { listing: z.output<typeof list.output> }) {
  const { folders = [], files, nextCursor } = listing;
  if (folders.length + files.length === 0) {
    return (
      <Empty>
        This project has no files yet. An editor can send a folder with{" "}
        <code>bondpad push DIR --project {project.slug}</code>, or have a connected assistant write them.
      </Empty>
    );
  }
  return (
    <div class="listing stack">
      <Table caption="Files" headings={["Name", "Size"]}>
        {folders.map(({ path, fileCount }) => (
          <tr>
            <td>
              <Icon kind="folder" />
              <a href={fileUrl(project, path)}>{fileName(path)}</a>
            </td>
            <td class="muted">{counted(fileCount, "file")}</td>
          </tr>
        ))}
        {files.map(({ path, byteLength, mode, oversize }) => (
          <tr>
            <td>
              <Icon kind="file" />
              <a href={fileUrl(project, path)}>{fileName(path)}</a>{" "}
              {(mode === "symlink" || mode === "submodule") && <Badge>{mode}</Badge>}
              {oversize && <Badge tone="warning">too large to open</Badge>}
            </td>
            <td class="muted">{mode !== "submodule" && byteSize(byteLength)}</td>
          </tr>
        ))}
      </Table>
      <NextPage c={c} cursor={nextCursor} name="after" />
    </div>
  );
}

function Unavailable({ project, refusal: { failure } }: { project: Project; refusal: Refusal }) {
  if (failure.code === "FILE_TOO_LARGE") {
    return (
      <Empty>
        This file came with a commit, and is too large to open here. Get it with <code>bondpad pull</code>, or{" "}
        <a href={projectUrl(project, "changes")}>clone the project</a>.
      </Empty>
    );
  }
  if (failure.code !== "FILE_NOT_FOUND") return <Notice tone="danger">{failure.message}</Notice>;
  const nearPaths = z.array(z.string()).catch([]).parse(failure.details?.nearPaths);
  return (
    <Empty>
      <p>There is no such file or folder. It may have been moved or deleted.</p>
      {nearPaths.map((path) => (
        <p>
          Did you mean <a href={fileUrl(project, path)}>{path}</a>?
        </p>
      ))}
    </Empty>
  );
}

/** An address does not say whether it names a file or a folder, so it is tried as each. */
async function contentAt(c: EdgeContext, project: Project, path: string) {
  const file = path ? await runIn(c, project, openFile, { path }).catch(refused) : undefined;
  if (file instanceof Refusal) {
    if (file.failure.code === "FILE_TOO_LARGE") return file;
  } else if (file) {
    return (
      <>
        <FileView project={project} {...file} part={Number(c.req.query("part"))} />
        {presenceReporter(c, project, file.path)}
      </>
    );
  }
  const request = { folder: path || ".", limit: 200, ...queryOf(c, "after") };
  const listing = await runIn(c, project, list, request).catch(refused);
  if (!(listing instanceof Refusal)) return <Folder c={c} project={project} listing={listing} />;
  return listing.failure.code === "FILE_NOT_FOUND" ? (file ?? listing) : listing;
}

async function showFiles(c: EdgeContext) {
  const project = await projectOf(c);
  const path = (c.req.param("path") ?? "").replace(/\/+$/, "");
  const content = await contentAt(c, project, path);
  return projectPage(
    c,
    project,
    { tab: "Files", title: path || undefined, status: content instanceof Refusal ? content.status : 200 },
    <>
      <div class="toolbar">
        <div class="actions">
          <Crumbs project={project} path={path} />
          {path && <LinkButton href={urlWith(project, "history", { path })}>Its history</LinkButton>}
        </div>
        <SearchBox action={projectUrl(project, "search")} label="Search in all files" />
      </div>
      {content instanceof Refusal ? <Unavailable project={project} refusal={content} /> : content}
    </>,
  );
}

export const filePages = consoleHandler()
  .get("/files", showFiles)
  .get("/files/", showFiles)
  .get("/files/:path{.+}", showFiles)
  .get("/download/:path{.+}", async (c) => {
    const { path, bytes } = await runIn(c, await projectOf(c), openFile, { path: c.req.param("path") });
    return c.body(new Uint8Array(bytes), 200, attachment("application/octet-stream", fileName(path)));
  });
