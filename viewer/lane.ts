// Draws one signal of one run as SVG, so that the stylesheet holds every colour.
import { clamp, svg } from "./dom.ts";
import type { Picture } from "./layer.ts";
import { formatValue, kindOf, type Radix } from "./values.ts";

export const LANE_HEIGHT = 26;
const [TOP, MIDDLE, BOTTOM] = [4.5, 13.5, 22.5];
const SLANT = 3;
/** A little more than a character of the 12 px monospace font. */
const CHARACTER_WIDTH = 7.3;

/** Where the plot shows which times. */
export interface Scale {
  from: number;
  to: number;
  width: number;
}

export const xOf = ({ from, to, width }: Scale, time: number) => ((time - from) / (to - from)) * width;

/** On the middle of a pixel, where a line is sharp, and never far out of sight. */
const pixelOf = (scale: Scale, time: number) =>
  Math.floor(clamp(xOf(scale, time), -10, scale.width + 10)) + 0.5;

const box = (left: number, right: number, top = TOP, bottom = BOTTOM) =>
  `M${left} ${top}H${right}V${bottom}H${left}z`;

function hexagon(left: number, right: number) {
  const slant = Math.min(SLANT, (right - left) / 2);
  return `M${left} ${MIDDLE}L${left + slant} ${TOP}H${right - slant}L${right} ${MIDDLE}L${right - slant} ${BOTTOM}H${left + slant}z`;
}

/** Each entry's crowded part, from `left` to `settled`, and then its steady part, up to `right`. */
function stretchesOf({ entries, from, to }: Picture, scale: Scale) {
  // An old picture says nothing beyond its own frame.
  const start = from <= scale.from ? -Infinity : from;
  const end = to >= scale.to ? Infinity : to + 1;
  return entries.map(([time, value, until, hasUnknown], index) => ({
    left: pixelOf(scale, Math.max(time, start)),
    settled: pixelOf(scale, Math.max(until ?? time, start)),
    right: pixelOf(scale, entries[index + 1]?.[0] ?? end),
    isCrowded: until !== undefined,
    followsValue: Boolean(entries[index - 1]?.[1]),
    hasUnknown,
    value,
  }));
}

function label(text: string, left: number, right: number, scale: Scale, kind: string, isText = true) {
  const start = Math.max(left, 0) + SLANT + 2;
  const room = Math.floor((Math.min(right, scale.width) - start - SLANT) / CHARACTER_WIDTH);
  // Leading zeros go first, or a narrow value would show nothing else.
  const short = text.length > room && !isText ? text.replace(/^0+(?=[\da-f])|^x+(?=x$)/, "") : text;
  if (room < Math.min(short.length, 2)) return [];
  const shown = short.length <= room ? short : `${short.slice(0, room - 1)}…`;
  return [svg("text", { x: start, y: MIDDLE + 4, class: `wv-${kind}` }, shown)];
}

export function drawLane(picture: Picture, scale: Scale, radix: Radix): SVGElement[] {
  if (picture.problem) return label(picture.problem, 0, scale.width, scale, "none");
  const paths = { none: "", high: "", known: "", z: "", x: "", crowded: "", "crowded-x": "" };
  const labels: SVGElement[] = [];
  for (const stretch of stretchesOf(picture, scale)) {
    const { left, settled, right, value } = stretch;
    if (right < 0 || left > scale.width) continue;
    const kind = kindOf(value);
    const isBit = picture.width === 1 && !value?.startsWith("=");
    if (stretch.isCrowded)
      paths[stretch.hasUnknown ? "crowded-x" : "crowded"] += box(left, Math.max(settled, left + 1));
    if (kind === "none") paths.none += box(settled, Math.max(right, settled + 1), 0, LANE_HEIGHT);
    else if (kind === "z") paths.z += `M${settled} ${MIDDLE}H${Math.max(right, settled + 1)}`;
    else if (!isBit) paths[kind] += hexagon(settled, right);
    else if (kind === "x") paths.x += box(settled, right);
    else {
      const level = value === "h1" ? TOP : BOTTOM;
      if (stretch.followsValue) paths.known += `M${settled} ${TOP}V${BOTTOM}`;
      paths.known += `M${settled} ${level}H${right}`;
      if (level === TOP) paths.high += box(settled, right);
    }
    const hasLabel = kind === "none" ? right - settled > 90 : kind !== "z" && (!isBit || kind === "x");
    const isText = radix === "ascii" || value?.[0] === "=";
    if (hasLabel && right - settled > 12)
      labels.push(...label(formatValue(value, picture.width, radix), settled, right, scale, kind, isText));
  }
  const shapes = Object.entries(paths).flatMap(([kind, d]) =>
    d ? svg("path", { d, class: `wv-${kind}` }) : [],
  );
  return [...shapes, ...labels];
}

/** Shades both lanes where the runs differ, at least two pixels wide. */
export function drawDifferences(picture: Picture, scale: Scale): SVGElement[] {
  const spans = stretchesOf(picture, scale).flatMap(({ left, settled, right, isCrowded, value }) =>
    value === "h1" || isCrowded ? { left, right: Math.max(value === "h1" ? right : settled, left + 2) } : [],
  );
  if (spans.length === 0) return [];
  const band = (bottom: number) => spans.map(({ left, right }) => box(left, right, 0, bottom)).join("");
  return [
    svg("path", { d: band(2 * LANE_HEIGHT), class: "wv-differs" }),
    svg("path", { d: band(2), class: "wv-differs-edge" }),
  ];
}
