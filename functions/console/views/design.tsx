// A design's hierarchy, with all that `sources.hierarchy` says about it.
import type { ResultOf } from "../../../shared/base/pacer.ts";
import { counted } from "../../../shared/base/words.ts";
import type { HierarchyEntry } from "../../../shared/rtl/hierarchy.ts";
import type { wholeHierarchy } from "../../../shared/sources/hierarchy.ts";
import { Badge } from "./badge.tsx";
import { Card, Empty, Notice } from "./boxes.tsx";
import { type Links, TreeDrawing } from "./tree.tsx";

const STATES = [
  { state: "repeated", tone: "neutral", meaning: "Its instances are drawn where the module first appears." },
  { state: "missing", tone: "danger", meaning: "No chosen file declares the module." },
  { state: "deep", tone: "info", meaning: "It has instances below the last level drawn." },
] as const;

export type Drawn = Omit<ResultOf<typeof wholeHierarchy>, "tree"> & { entries: HierarchyEntry[] };

export function Design({
  design,
  isIndented,
  fileUrl,
  rootUrl,
}: Links & { design: Drawn; isIndented?: boolean }) {
  const { entries, candidates, duplicates, totalDuplicates, warnings = [] } = design;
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
          <TreeDrawing entries={entries} isIndented={isIndented} fileUrl={fileUrl} rootUrl={rootUrl} />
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
              <a class="button" href={rootUrl(module)} title={`${path}, ${counted(nodes - 1, "instance")}`}>
                <code>{module}</code>
              </a>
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
                {paths.map((path, index) => [index === 0 ? ": " : ", ", <a href={fileUrl(path)}>{path}</a>])}
              </li>
            ))}
          </ul>
        </details>
      )}
    </>
  );
}
