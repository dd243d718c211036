import { batches, groupBy } from "../../base/lists.js";
import { argmax, clamp, median } from "../../base/statistics.js";
import { type Box, boxAround } from "../../plate/box.js";
import { NO_PART } from "../../plate/plate-plan.js";
import { type Patch, type PlateMap, type Shown, STROKE_CELLS } from "../../verdict/plate-map.js";
import { type Content, type Markup, markup } from "../kit/markup.js";
import { fitText } from "../kit/text-fit.js";
import type { Shades } from "./shades.js";

type Part = PlateMap["parts"][number];
type Stroke = [x0: number, y0: number, x1: number, y1: number, value: Shown];

/** A page with colours of its own sets these variables. Each verdict has a sign too. */
const VERDICTS = {
  skipped: { colour: "#8a94a3", sign: "", word: "not judged" },
  pass: { colour: "var(--pass, #0b6b53)", sign: "✓", word: "pass" },
  inconclusive: { colour: "var(--inconclusive, #b07400)", sign: "?", word: "inconclusive" },
  fail: { colour: "var(--fail, #b3261e)", sign: "✕", word: "fail" },
};
const PLAN = { width: 420, mostHeight: 400, left: 40, right: 10, top: 22, bottom: 36 };
const SIDE = { width: 204, height: 190, left: 38, top: 22, bottom: 34, strip: 10, columns: 24, rows: 134 };

/** In pixels. */
const NAME_WIDTH = 120;

const short = (amount: number): number => Math.round(10 * amount) / 10;

export function gravityOf({ verdict, isRejected }: Pick<Part, "verdict" | "isRejected">): number {
  return Object.keys(VERDICTS).indexOf(isRejected ? "fail" : verdict);
}

function lookOf({ verdict, isRejected }: Part): (typeof VERDICTS)["fail"] {
  return isRejected ? { ...VERDICTS.fail, word: `${VERDICTS[verdict].word}, rejected on review` } : VERDICTS[verdict];
}

function strokesOf({ strokes }: Patch): Stroke[] {
  return batches(strokes, STROKE_CELLS).map(
    (cells) => cells.map((cell, at) => (at < 4 ? (cell as number) / 100 : cell)) as Stroke,
  );
}

/** Round numbers from `low` to `high`, about so many. */
function ticksOf(low: number, high: number, about: number): number[] {
  const rough = (high - low) / Math.max(about, 1) || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) =>
    Number(((first + index) * step).toPrecision(9)),
  );
}

function sheet(label: string, width: number, height: number, drawing: Content): Markup {
  return markup`<svg viewBox="0 0 ${width} ${short(height)}" role="img" aria-label="${label}" fill="currentColor" font-size="12"><text y="13" font-weight="bold" font-size="13">${label}</text>${drawing}</svg>`;
}

/** The plate from above, at one scale for x and y. */
class Plan {
  private readonly box: Box;
  readonly scale: number;

  constructor(parts: readonly Part[]) {
    const around = boxAround(parts.map(({ box }) => box));
    const [x0, y0, x1, y1] = around[0] > around[2] ? [0, 0, 1, 1] : around;
    const width = 1.16 * Math.max(x1 - x0, ((y1 - y0) * PLAN.width) / PLAN.mostHeight, 1);
    const height = Math.max(y1 - y0 + 0.2 * width, 0.4 * width);
    this.box = [(x0 + x1 - width) / 2, (y0 + y1 - height) / 2, (x0 + x1 + width) / 2, (y0 + y1 + height) / 2];
    this.scale = (PLAN.width - PLAN.left - PLAN.right) / width;
  }

  x = (x: number): number => short(PLAN.left + (x - this.box[0]) * this.scale);
  y = (y: number): number => short(PLAN.top + (this.box[3] - y) * this.scale);

  outline({ box: [x0, y0, x1, y1] }: Part, attributes: Markup): Markup {
    const [width, height] = [x1 - x0, y1 - y0].map((size) => short(size * this.scale + 4));
    return markup`<rect x="${short(this.x(x0) - 2)}" y="${short(this.y(y1) - 2)}" width="${width}" height="${height}" rx="2" ${attributes}/>`;
  }

  sheet(label: string, drawing: Content): Markup {
    const [x0, y0, x1, y1] = this.box;
    const [right, bottom] = [this.x(x1), this.y(y0)];
    return sheet(label, PLAN.width, bottom + PLAN.bottom, [
      markup`<path d="M${PLAN.left} ${PLAN.top}H${right}V${bottom}H${PLAN.left}z" fill="none" stroke="currentColor" opacity=".3"/>`,
      ticksOf(x0, x1, 7).map(
        (x) => markup`<text x="${this.x(x)}" y="${short(bottom + 15)}" text-anchor="middle">${x}</text>`,
      ),
      ticksOf(y0, y1, (bottom - PLAN.top) / 45).map(
        (y) => markup`<text x="${PLAN.left - 4}" y="${short(this.y(y) + 4)}" text-anchor="end">${y}</text>`,
      ),
      markup`<text x="${right}" y="${short(bottom + 31)}" text-anchor="end">x (mm)</text><text transform="translate(10,${short((PLAN.top + bottom) / 2)}) rotate(-90)" text-anchor="middle">y (mm)</text>`,
      drawing,
    ]);
  }
}

const hasOutline = ({ part, box }: Part): boolean => part !== NO_PART && box[0] <= box[2];

/** Each part's verdict. Large ones lie below, so that a part within another's rectangle can be picked. */
export function verdictView(parts: readonly Part[], chosen?: string): Markup {
  const plan = new Plan(parts);
  const areaOf = ({ box }: Part): number => (box[2] - box[0]) * (box[3] - box[1]);
  const shapes = parts
    .filter(hasOutline)
    .sort((a, b) => areaOf(b) - areaOf(a))
    .map((own) => {
      const { part, box } = own;
      const { colour, sign, word } = lookOf(own);
      const [x, size] = [plan.x((box[0] + box[2]) / 2), Math.min(box[2] - box[0], box[3] - box[1]) * plan.scale];
      const isNamed = parts.length <= 24 || part === chosen;
      return markup`<g data-part="${part}" text-anchor="middle"><title>${part}: ${word}</title>${plan.outline(
        own,
        markup`fill="${colour}" fill-opacity="${word === "pass" ? 0.15 : 0.35}" stroke="${colour}" stroke-width="${part === chosen ? 3 : 1.2}"`,
      )}<text x="${x}" y="${plan.y((box[1] + box[3]) / 2)}" dy=".36em" font-size="${short(clamp(0.7 * size, 8, 22))}" font-weight="bold" fill="${colour}">${sign}</text>${
        isNamed && markup`<text x="${x}" y="${short(plan.y(box[3]) - 7)}">${fitText(part, NAME_WIDTH)}</text>`
      }</g>`;
    });
  return plan.sheet("Verdict on each part", shapes);
}

/** One path for each colour takes far less room than an element for each stroke. */
function byShade(
  pieces: readonly { value: Shown; path: string }[],
  shades: Shades,
  paint: "fill" | "stroke",
): Markup[] {
  return [...groupBy(pieces, ({ value }) => shades.of(value))].map(
    ([colour, own]) => markup`<path ${paint}="${colour}" d="${own.map(({ path }) => path).join("")}"/>`,
  );
}

/** A short line across each mark, long enough to meet those on both sides. */
function interfaceView(plan: Plan, { marks, offset }: NonNullable<PlateMap["interfaces"]>[number]): Markup {
  const gaps = marks.map(([x, y]) =>
    marks.map((other) => Math.hypot(other[0] - x, other[1] - y)).sort((a, b) => a - b),
  );
  const half = marks.length > 2 ? 0.7 * median(gaps.map(([_own, _nearest, next]) => next)) : 0.3;
  const pathAt = (moved: number): string =>
    marks
      .map(([x, y, dx, dy]) =>
        [-half, half].map((along) => `${plan.x(x + moved * dx - along * dy)} ${plan.y(y + moved * dy + along * dx)}`),
      )
      .map(([from, to]) => `M${from}L${to}`)
      .join("");
  return markup`<g fill="none" stroke="currentColor" stroke-width="1.5" class="interface"><path stroke-dasharray="1.5 3" d="${pathAt(0)}"/>${
    offset !== undefined &&
    markup`<path d="${pathAt(offset)}"><title>Interface, ${Math.abs(offset)} mm from its planned place</title></path>`
  }</g>`;
}

/** What each window of one layer measured, where it was melted. */
export function layerView({ parts, patches, interfaces = [] }: PlateMap, layer: number, shades: Shades): Markup {
  const plan = new Plan(parts);
  const own = patches.filter((patch) => patch.layer === layer);
  const pieces = own.flatMap(strokesOf).map(([x0, y0, x1, y1, value]) => ({
    value,
    path: `M${plan.x(x0)} ${plan.y(y0)}L${plan.x(x1)} ${plan.y(y1)}`,
  }));
  const faults = parts.filter(hasOutline).flatMap((part) => {
    const verdict = own.findLast((patch) => patch.part === part.part)?.verdict;
    if (verdict !== "fail" && verdict !== "inconclusive") return [];
    return plan.outline(
      part,
      markup`fill="none" stroke="${VERDICTS[verdict].colour}" stroke-width="2" stroke-dasharray="${verdict === "fail" ? "none" : "4 3"}"`,
    );
  });
  const height = own[0]?.height === undefined ? "" : `, ${own[0].height} mm up`;
  const strokes = markup`<g stroke-width="${short(Math.max(0.14 * plan.scale, 1.5))}" stroke-linecap="round">${byShade(pieces, shades, "stroke")}</g>`;
  return plan.sheet(`Layer ${layer}${height}`, [
    strokes,
    faults,
    interfaces.filter((one) => one.layer === layer).map((one) => interfaceView(plan, one)),
  ]);
}

/** The mean of a layer's strokes in each column of a side view. */
function columnsOf(patch: Patch, axis: number, [low, high]: readonly number[]): (Shown | undefined)[] {
  const columnOf = (at: number): number =>
    clamp(Math.floor((SIDE.columns * (at - low)) / (high - low)), 0, SIDE.columns - 1);
  const sums = Array.from({ length: SIDE.columns }, () => ({ total: 0, read: 0, unfamiliar: 0, faulty: 0, all: 0 }));
  for (const stroke of strokesOf(patch)) {
    const [first, last] = [stroke[axis], stroke[axis + 2]].map((at) => columnOf(at as number)).sort((a, b) => a - b);
    for (const sum of sums.slice(first, last + 1)) {
      sum.all++;
      sum.unfamiliar += Number(stroke[4] === null);
      sum.faulty += Number(stroke[4] === false);
      if (typeof stroke[4] !== "number") continue;
      sum.read++;
      sum.total += stroke[4];
    }
  }
  return sums.map(({ total, read, unfamiliar, faulty, all }) => {
    if (all === 0) return undefined;
    if (unfamiliar + faulty >= all / 2) return faulty > unfamiliar ? false : null;
    return read === 0 || total / read;
  });
}

/** One part from the side, along its longer axis, beside its layers' verdicts. A row of several layers shows the worst. */
export function sideView({ patches }: PlateMap, own: Part, layer: number, shades: Shades): Markup {
  const { width, height, left, top, bottom, strip, columns, rows } = SIDE;
  const { part, box } = own;
  const axis = Number(box[3] - box[1] > 1.2 * (box[2] - box[0]));
  const span = box[0] > box[2] ? [0, 1] : [box[axis] - 0.01, box[axis + 2] + 0.01];
  const levelOf = (patch: Patch): number => patch.height ?? patch.layer;
  const levels = [...new Set(patches.map(levelOf))].sort((a, b) => a - b);
  const floor = levels[0] - ((levels[1] ?? levels[0] + 1) - levels[0]);
  const [low, high] = [Math.max(floor, 0), levels[levels.length - 1] || 1];
  const y = (level: number): number =>
    short(height - bottom - ((height - bottom - top) * (level - low)) / (high - low));
  const columnWidth = (width - left - strip - 10) / columns;

  const [cells, marks]: [{ value: Shown; path: string }[], Markup[]] = [[], []];
  const mine = patches.filter((patch) => patch.part === part).sort((a, b) => a.layer - b.layer);
  let reached: number | undefined;
  for (const row of groupBy(mine, (patch) => Math.ceil((rows * (levelOf(patch) - low)) / (high - low))).values()) {
    const worst = row[argmax(row.map(gravityOf))];
    const [from, to] = [reached ?? levels[levels.indexOf(levelOf(row[0])) - 1] ?? low, levelOf(row[row.length - 1])];
    const rise = `${y(from)}V${y(to)}`;
    reached = to;
    for (const [column, value] of columnsOf(worst, axis, span).entries())
      if (value !== undefined)
        cells.push({
          value,
          path: `M${short(left + column * columnWidth)} ${rise}h${short(columnWidth + 0.3)}V${y(from)}z`,
        });
    marks.push(
      markup`<path fill="${VERDICTS[worst.verdict].colour}" d="M${width - strip - 4} ${rise}h${worst.verdict === "pass" ? 3 : strip}V${y(from)}z"/>`,
    );
  }
  const cursor = patches.find((patch) => patch.layer === layer);
  return sheet(`${lookOf(own).sign} ${fitText(part, 0.75 * width)}`, width, height, [
    markup`<g shape-rendering="crispEdges">${byShade(cells, shades, "fill")}${marks}</g>`,
    cursor &&
      markup`<path d="M${left - 3} ${y(levelOf(cursor))}H${width}" stroke="currentColor" stroke-dasharray="3 2"/>`,
    ticksOf(low, high, 4).map(
      (level) =>
        markup`<text x="${left - 4}" y="${short(y(level) + 4)}" text-anchor="end" font-size="11">${level}</text>`,
    ),
    markup`<text transform="translate(9,${(top + height - bottom) / 2}) rotate(-90)" text-anchor="middle" font-size="11">${patches[0]?.height === undefined ? "layer" : "height (mm)"}</text>`,
    markup`<text x="${left + (columns * columnWidth) / 2}" y="${height - bottom + 16}" text-anchor="middle" font-size="11">${"xy"[axis]}: ${short(span[0])} to ${short(span[1])} mm</text>`,
  ]);
}
