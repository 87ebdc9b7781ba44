import type { HierarchyEntry } from "../../../shared/rtl/hierarchy.ts";
import { layOut, type Node, NODE_HEIGHT, PADDING, shortName } from "./tree-layout.ts";

const HALF = NODE_HEIGHT / 2;

export interface Links {
  fileUrl: (path: string, line?: number) => string;
  /** The address of the same picture from another root. */
  rootUrl: (module: string) => string;
}

/** The upper half leads to the module's declaration, and the lower half to where it is instantiated. */
function Box({ node: { entry, x, y, width }, fileUrl, rootUrl }: Links & { node: Node }) {
  const { module, instance, depth, state, declaredAt, path, line } = entry;
  const name = (
    <text class="module" x={PADDING} y={20}>
      {shortName(module)}
    </text>
  );
  const note = (text: string) => (
    <text class="state" x={width + 10} y={HALF + 4}>
      {text}
    </text>
  );
  return (
    <g class={depth === 0 ? "root" : state} transform={`translate(${x} ${y})`}>
      <rect class="box" width={width} height={NODE_HEIGHT} rx={7} />
      {declaredAt ? (
        <a href={fileUrl(declaredAt.path, declaredAt.line)}>
          <title>{`Module ${module}, ${declaredAt.path}:${declaredAt.line}`}</title>
          <rect class="target" width={width} height={HALF} />
          {name}
        </a>
      ) : (
        name
      )}
      <a href={fileUrl(path, line)}>
        <title>{`${depth === 0 ? "Root" : "Instance"} ${instance}, ${path}:${line}`}</title>
        <rect class="target" y={HALF} width={width} height={HALF} />
        <text class="instance" x={PADDING} y={37}>
          {shortName(depth === 0 ? path.slice(path.lastIndexOf("/") + 1) : instance)}
        </text>
      </a>
      {(state === "repeated" || state === "missing") && note(state)}
      {state === "deep" && (
        <a href={rootUrl(module)} aria-label={`Go deeper into ${module}`}>
          {note("go deeper")}
        </a>
      )}
    </g>
  );
}

export function TreeDrawing({
  entries,
  isIndented,
  ...links
}: Links & { entries: HierarchyEntry[]; isIndented?: boolean }) {
  const { nodes, wires, width, height } = layOut(entries, isIndented);
  return (
    <div class="scroller drawing">
      <svg class="tree" width={width} height={height} role="group" aria-label="Module hierarchy">
        <path class="wire" d={wires} />
        {nodes.map((node) => (
          <Box node={node} {...links} />
        ))}
      </svg>
    </div>
  );
}
