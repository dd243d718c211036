import type uPlot from "uplot";
import { clamp } from "../../src/base/statistics.js";
import type { BuildFacts } from "../../src/monitor/events.js";
import { allowanceOf, clipPlan, type Plan } from "../../src/plate/plan.js";
import { planOfPart } from "../../src/plate/plate-plan.js";
import { axis, chartIn, WHOLE_STEPS } from "../shared/chart.js";
import { colour, find, onPress } from "../shared/dom.js";
import type { BuildHistory, LayerEvent } from "./history.js";

const FEWEST_LAYERS = 10;
/** Without numbers, grades stand one apart and each gets a band of this half-height. */
const LABEL_BAND = 0.3;
const CORNERS = [
  [0, 0],
  [0, 1],
  [1, 1],
  [1, 0],
];

type Span = [low: number, high: number];
type Mark = (context: CanvasRenderingContext2D, x: number, y: number, size: number) => void;

/** In the order in which they are drawn, so that no pass hides a fault. */
const MARKS: Record<"pass" | "inconclusive" | "fail", Mark> = {
  pass(context, x, y, size): void {
    context.arc(x, y, size * 0.8, 0, 2 * Math.PI);
    context.fill();
  },
  inconclusive(context, x, y, size): void {
    for (const [right, down] of [
      [0, -1],
      [1, 0],
      [0, 1],
      [-1, 0],
    ])
      context.lineTo(x + 1.3 * size * right, y + 1.3 * size * down);
    context.fill();
  },
  fail(context, x, y, size): void {
    for (const slope of [-size, size]) {
      context.moveTo(x - size, y - slope);
      context.lineTo(x + size, y + slope);
    }
    context.lineWidth = size * 0.6;
    context.stroke();
  },
};

/** Each layer's value and interval, over the band that the plan allows. */
export class CompositionChart {
  private readonly plot: uPlot;
  private readonly hasNumbers: boolean;
  /** A row of the plan, with what it allows in its first layer and its last. They differ on a ramp. */
  private bands: { layers: Span; allowed: Span[]; isTransition: boolean }[] = [];
  private plan: Plan = [];
  private part: string | undefined;
  private selected: number | null = null;
  private readonly planned: Span;
  /** The layers that the reader has zoomed to, or null for all. */
  private view: Span | null = null;

  constructor(
    private readonly facts: BuildFacts,
    private readonly history: BuildHistory,
    onSelect: (layer: number) => void,
  ) {
    const { plan, grades } = facts;
    this.planned = [plan[0].from, plan.reduce((last, { to }) => Math.max(last, to), 0)];
    this.hasNumbers = grades[0].value !== null;
    this.showPlan(plan);
    const byLabel: uPlot.Axis = {
      size: 90,
      splits: grades.map((_, index) => index),
      values: grades.map(({ label }) => label),
    };
    this.plot = chartIn(
      find("#composition"),
      {
        scales: { x: { time: false, range: () => this.layersShown() }, y: { range: () => this.heightsShown() } },
        series: [{}, { paths: () => null, points: { show: false } }],
        axes: [axis({ label: "Layer", size: 26, incrs: WHOLE_STEPS }), axis(this.hasNumbers ? { size: 44 } : byLabel)],
        cursor: { x: false, y: false, points: { show: false }, drag: { x: true, y: false, setScale: false, dist: 8 } },
        hooks: { draw: [(plot) => this.draw(plot)], setSelect: [(plot) => this.zoomToDrag(plot)] },
      },
      [
        [0, 1],
        [0, 1],
      ],
    );
    this.plot.over.addEventListener("click", ({ offsetX }) => onSelect(Math.round(this.plot.posToVal(offsetX, "x"))));
    onPress("zoom", (factor) => {
      const [from, to] = this.layersShown();
      const isShown = this.selected !== null && from < this.selected && this.selected < to;
      this.look(isShown ? (this.selected as number) : (from + to) / 2, (to - from) * Number(factor));
    });
  }

  /** The view moves to a layer that was picked, and goes along with one that it was showing. */
  select(layer: number | null, isPicked: boolean): void {
    const [{ part }, { plans }] = [this.history, this.facts];
    if (plans && part !== undefined && part !== this.part)
      this.showPlan(clipPlan(planOfPart(plans, part), ...this.planned));
    this.part = part;
    const [from, to] = this.layersShown();
    const isShown = (some: number | null): boolean => some !== null && from < some && some < to;
    const mustMove = layer !== null && !isShown(layer) && (isPicked || isShown(this.selected));
    this.selected = layer;
    if (mustMove && this.view) this.look(layer, to - from);
    else this.plot.setData(this.plot.data);
  }

  private showPlan(plan: Plan): void {
    this.plan = plan;
    this.bands = plan.flatMap(({ kind, from, to }) => {
      const [first, last] = [from, to].map((layer) => this.allowedIn(layer));
      if (!first || !last) return [];
      return [{ layers: [from - 0.5, to + 0.5] as Span, allowed: [first, last], isTransition: kind === "transition" }];
    });
  }

  private look(centre: number, layers: number): void {
    this.view = null;
    const [first, last] = this.layersShown();
    const width = Math.max(layers, FEWEST_LAYERS);
    const from = clamp(centre - width / 2, first, last - width);
    if (width < last - first) this.view = [from, from + width];
    this.plot.setData(this.plot.data);
  }

  private zoomToDrag(plot: uPlot): void {
    const { left, width } = plot.select;
    const [from, to] = [left, left + width].map((position) => plot.posToVal(position, "x"));
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    if (width > 0) this.look((from + to) / 2, to - from);
  }

  private allowedIn(layer: number): Span | null {
    const allowance = allowanceOf(this.plan, layer);
    if (!allowance || this.hasNumbers) return allowance?.allowed ?? null;
    const heights = allowance.ends.flatMap(({ label }) => this.heightOf(null, label) ?? []);
    return heights.length > 0 ? [Math.min(...heights) - LABEL_BAND, Math.max(...heights) + LABEL_BAND] : null;
  }

  private heightOf(value: number | null, label: string | null): number | null {
    if (this.hasNumbers) return value;
    const index = this.facts.grades.findIndex((grade) => grade.label === label);
    return index < 0 ? null : index;
  }

  private layersShown(): Span {
    const [first, last] = this.planned;
    const latest = this.history.latest?.layer ?? first;
    return this.view ?? [Math.min(first, latest) - 0.5, Math.max(last, latest) + 0.5];
  }

  private heightsShown(): Span {
    if (!this.hasNumbers) return [-0.6, this.facts.grades.length - 0.4];
    const [from, to] = this.layersShown();
    const planned = this.bands
      .filter(({ layers }) => layers[1] > from && layers[0] < to)
      .flatMap(({ allowed }) => allowed.flat());
    const seen = [...this.history.layers.values()].flatMap(({ layer, value }) =>
      layer > from && layer < to ? (value ?? []) : [],
    );
    const heights = [...planned, ...seen].sort((a, b) => a - b);
    const [low = 0, high = 1] = [heights[0], heights.at(-1)];
    return [low - 0.08 * (high - low), high + 0.08 * (high - low)];
  }

  private draw(plot: uPlot): void {
    const { ctx: context, bbox } = plot;
    const x = (layer: number): number => plot.valToPos(layer, "x", true);
    const y = (height: number): number => plot.valToPos(height, "y", true);
    context.save();
    context.beginPath();
    context.rect(bbox.left, bbox.top, bbox.width, bbox.height);
    context.clip();
    for (const { layers, allowed, isTransition } of this.bands) {
      context.fillStyle = colour(isTransition ? "band-faint" : "band");
      context.beginPath();
      for (const [end, side] of CORNERS) context.lineTo(x(layers[end]), y(allowed[end][side]));
      context.fill();
    }
    const pitch = x(1) - x(0);
    if (this.selected !== null) {
      const width = Math.max(pitch, 2);
      context.fillStyle = colour("selection");
      context.fillRect(x(this.selected) - width / 2, bbox.top, width, bbox.height);
    }
    for (const [verdict, mark] of Object.entries(MARKS)) {
      const size = clamp(pitch / 3, (verdict === "pass" ? 1.5 : 4) * devicePixelRatio, 6 * devicePixelRatio);
      context.fillStyle = context.strokeStyle = colour(verdict);
      const drawLayer = ({ layer, value, label, interval }: LayerEvent): void => {
        const height = this.heightOf(value, label);
        if (interval) context.fillRect(x(layer) - size / 6, y(interval[1]), size / 3, y(interval[0]) - y(interval[1]));
        context.beginPath();
        // A layer without a reading is a strip along the foot of the chart, where a mark would seem a low reading.
        if (height !== null) mark(context, x(layer), y(height), size);
        else context.fillRect(x(layer) - pitch / 2, bbox.top + bbox.height - size, Math.max(pitch, size / 2), size);
      };
      for (const layer of this.history.layers.values()) if (layer.verdict === verdict) drawLayer(layer);
    }
    context.restore();
  }
}
