import { clamp } from "../../base/statistics.js";
import { formatNumber } from "../../base/wording.js";
import { zoneOf } from "../../verdict/bodies.js";
import { type Finding, findingAt, findingBeside, type Position, worstSite } from "../../verdict/findings.js";
import { figureMarkup } from "../kit/figure.js";
import { type Content, markup } from "../kit/markup.js";
import { explorePlate } from "../plate/plate-explorer.js";
import type { PlateScene } from "../plate/plate-views.js";
import { type Chart, type LayerRow, type PackedCharts, unpackChart } from "./chart.js";
import { compositionFigure } from "./composition-figure.js";
import {
  chartControls,
  FILTERS,
  finder,
  layerDetail,
  layerSummary,
  layerTable,
  tableControls,
} from "./explorer-views.js";
import type { LayerAxis } from "./layer-axis.js";
import { layerAddress } from "./words.js";

const ROWS_A_PAGE = 15;
const FEWEST_LAYERS = 10;
/** In pixels: a pointer this near a fault means that fault, and one that moves less than this has clicked. */
const REACH = 5;

const element = <Kind extends HTMLElement = HTMLInputElement>(id: string): Kind => document.getElementById(id) as Kind;
const fill = (id: string, content: Content): void => {
  element(id).innerHTML = markup`${content}`.text;
};

const packed: PackedCharts & { shown: number; findings: Finding[]; plate?: PlateScene } = JSON.parse(
  element("data").textContent ?? "",
);
const parts = packed.charts.map(({ part }) => part);
const { findings } = packed;
const charts: Chart[] = [];
let chart: Chart;
let axis: LayerAxis;
let chosen: number | undefined;
let firstRow = 0;
const showOnPlate =
  packed.plate &&
  explorePlate(packed.plate, (part, layer) => {
    if (part !== undefined) open(part);
    if (layer !== undefined) choose(layer);
  });

function chartOf(index: number): Chart {
  charts[index] ??= unpackChart(packed, index);
  return charts[index];
}

const position = (): Position | undefined =>
  chosen === undefined ? undefined : { part: chart.part ?? undefined, layer: chosen };
const ends = (): [number, number] => [chart.layers[0].layer, chart.layers[chart.layers.length - 1].layer];

/** Draws about `span` layers around `middle`, as wide as the screen is. */
function zoom(middle: number, span: number): void {
  const [lowest, highest] = ends();
  const size = Math.min(Math.max(Math.round(span), FEWEST_LAYERS), highest - lowest + 1);
  const first = clamp(Math.round(middle - (size - 1) / 2), lowest, highest - size + 1);
  const width = element("chart").clientWidth || undefined;
  const figure = compositionFigure(chart, { range: [first, first + size - 1], width });
  element("drawing").innerHTML = figure.svg;
  axis = figure.axis;
  placeCursor();
}

function zoomBy(factor: number): void {
  const middle = chosen !== undefined && factor !== 1 && axis.shows(chosen) ? chosen : (axis.first + axis.last) / 2;
  zoom(middle, factor * (axis.last - axis.first + 1));
}

function placeCursor(): void {
  element("cursor").hidden = chosen === undefined || !axis.shows(chosen);
  element("cursor").style.left = `${axis.xOf(chosen ?? 0)}px`;
}

/** Lists a page of the layers that the filters let through: the one with the layer `around`, if it is among them. */
function listRows(around?: number): void {
  const [words, filter] = [element("find").value.trim(), element("filter").value];
  // Whoever looks for something does not know which part has it.
  const among =
    words === "" && element<HTMLSelectElement>("filter").selectedIndex === 0
      ? [chart]
      : parts.map((_, at) => chartOf(at));
  const isFound = finder(words);
  const rows = among.flatMap(({ part, layers }) =>
    layers.filter((row) => FILTERS[filter](row) && isFound(row, part)).map((row) => ({ row, part })),
  );
  const place = rows.findIndex(({ row, part }) => row.layer === around && part === chart.part);
  if (place >= 0) firstRow = place - (place % ROWS_A_PAGE);
  const page = rows.slice(firstRow, firstRow + ROWS_A_PAGE);
  fill("rows", layerTable(page, chart, parts.length > 1));
  for (const [index, row] of element("rows").querySelectorAll("tbody tr").entries())
    row.classList.toggle("chosen", page[index].row.layer === chosen && page[index].part === chart.part);
  const [from, to, all] = [firstRow + 1, firstRow + page.length, rows.length].map(formatNumber);
  fill("shown", page.length === 0 ? "No layer fits." : `${from} to ${to} of ${all}`);
  element("previous-rows").disabled = firstRow === 0;
  element("next-rows").disabled = firstRow + ROWS_A_PAGE >= rows.length;
}

function stepToFault(step: 1 | -1): void {
  const finding = findingBeside(findings, position(), step) as Finding;
  open(zoneOf(finding) ?? null, finding.layer);
}

function choose(layer: number | undefined): void {
  chosen = layer;
  const rows = chart.layers.filter((row) => row.layer === layer);
  const hint =
    layer === undefined ? "Choose a layer in the chart, or drag across it to zoom." : `There is no layer ${layer}.`;
  fill("detail", rows.length > 0 ? rows.map((row) => layerDetail(row, chart)) : markup`<p class="aside">${hint}</p>`);
  element("layer").value = String(layer ?? "");
  const at = position();
  const finding = at && findingAt(findings, at);
  fill("finding", finding && `Finding ${findings.indexOf(finding) + 1} of ${findings.length}. ${finding.message}`);
  if (layer !== undefined && rows.length > 0 && !axis.shows(layer)) zoom(layer, axis.last - axis.first + 1);
  if (document.body.classList.contains("live")) {
    showOnPlate?.({ layer, part: chart.part ?? undefined });
    history.replaceState(null, "", layerAddress(layer ?? null, chart.part));
  }
  placeCursor();
  listRows(layer);
}

function showPart(index: number): void {
  chart = chartOf(index);
  if (parts.length > 1) element<HTMLSelectElement>("part").selectedIndex = index;
  // This one is what a printer gets.
  element("composition").outerHTML = figureMarkup(compositionFigure(chart)).text;
  firstRow = 0;
  zoom(0, Infinity);
}

/** Shows a layer of a part or a body, or else its worst fault. Says whether there is such a part. */
function open(name: string | null, layer?: number): boolean {
  const site = layer === undefined && name !== null ? worstSite(findings, name) : undefined;
  const wanted = site ? zoneOf(site) : name;
  const index = packed.charts.findIndex(({ part, of }) => part === wanted || of === wanted);
  if (index < 0) return false;
  if (parts[index] !== chart.part) showPart(index);
  choose(layer ?? site?.layer);
  return true;
}

/** Follows an address such as `#part=pin&layer=12`. */
function follow(address: string): boolean {
  const wanted = new URLSearchParams(address.slice(1));
  const layer = wanted.has("layer") ? Number(wanted.get("layer")) : undefined;
  const isOpened = (layer !== undefined || wanted.has("part")) && open(wanted.get("part"), layer);
  if (isOpened) element("explorer").scrollIntoView();
  return isOpened;
}

const xOf = ({ clientX }: PointerEvent): number =>
  clamp(clientX - element("chart").getBoundingClientRect().left, axis.left, axis.right);

/** Where layers lie closer than a pointer can tell, it means the fault among them. */
function layerUnder(event: PointerEvent): LayerRow | undefined {
  const distance = ({ layer }: LayerRow): number => Math.abs(axis.xOf(layer) - xOf(event));
  const nearest = axis.layers.toSorted((one, other) => distance(one) - distance(other));
  const isCrowded = axis.xOf(1) - axis.xOf(0) < REACH;
  return (isCrowded && nearest.find((row) => row.decision !== null && distance(row) < REACH)) || nearest[0];
}

function watchPointer(sheet: HTMLElement, brush: HTMLElement, tip: HTMLElement): void {
  let start: number | undefined;
  const leave = (): void => {
    start = undefined;
    brush.hidden = tip.hidden = true;
  };
  sheet.onpointerdown = (event) => {
    sheet.setPointerCapture(event.pointerId);
    start = xOf(event);
  };
  sheet.onpointermove = (event) => {
    const [x, row] = [xOf(event), layerUnder(event)];
    brush.hidden = start === undefined;
    brush.style.cssText = `left:${Math.min(x, start ?? x)}px;width:${Math.abs(x - (start ?? x))}px`;
    tip.hidden = !row || event.pointerType === "touch";
    if (row) fill("tip", layerSummary(row, chart));
    tip.style.cssText = x < axis.width / 2 ? `left:${x + 12}px` : `right:${axis.width - x + 12}px`;
  };
  sheet.onpointerup = (event) => {
    if (start === undefined) return;
    const [from, to] = [start, xOf(event)].map((x) => axis.layerAt(x));
    if (Math.abs(xOf(event) - start) < REACH) choose(layerUnder(event)?.layer);
    else zoom((from + to) / 2, Math.abs(to - from));
    leave();
  };
  sheet.onpointerleave = sheet.onpointercancel = leave;
}

function turnPage(rows: number): void {
  firstRow += rows;
  listRows();
}

fill("explorer", chartControls(parts));
fill("layer-list", tableControls());
element("previous-fault").disabled = element("next-fault").disabled = findings.length === 0;
showPart(packed.shown);
choose(undefined);
document.body.classList.add("live");
follow(location.hash);
watchPointer(element("chart"), element("brush"), element("tip"));

const ACTIONS: Record<string, () => void> = {
  "previous-fault": () => stepToFault(-1),
  "next-fault": () => stepToFault(1),
  "zoom-in": () => zoomBy(1 / 3),
  "zoom-out": () => zoomBy(3),
  "zoom-all": () => zoomBy(Infinity),
  "previous-rows": () => turnPage(-ROWS_A_PAGE),
  "next-rows": () => turnPage(ROWS_A_PAGE),
};
for (const [id, action] of Object.entries(ACTIONS)) element(id).onclick = action;
element("filter").onchange = element("find").oninput = () => turnPage(-firstRow);
element("layer").onchange = () => choose(element("layer").value === "" ? undefined : element("layer").valueAsNumber);
if (parts.length > 1) element("part").onchange = () => open(parts[element<HTMLSelectElement>("part").selectedIndex]);
element("chart").onkeydown = (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  choose(clamp(chosen === undefined ? axis.first : chosen + step, ...ends()));
};
addEventListener("click", (event) => {
  const address = (event.target as Element).closest('a[href^="#"]')?.getAttribute("href");
  if (address && follow(address)) event.preventDefault();
});
addEventListener("hashchange", () => follow(location.hash));
addEventListener("resize", () => element("chart").clientWidth !== axis.width && zoomBy(1));
