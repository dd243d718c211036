import * as Plot from "@observablehq/plot";
import { groupBy } from "../../base/lists.js";
import { formatNumber } from "../../base/wording.js";
import type { LayerRange } from "../../verdict/review.js";
import type { LayerResult, Verdict } from "../../verdict/verdict.js";
import { FIGURE_WIDTH, frame, type Panel, panel, wholeTicks } from "../kit/panel.js";
import { fitLabels } from "../kit/text-fit.js";
import type { LayerRow } from "./chart.js";
import { STATES } from "./words.js";

const LANES: Verdict[] = ["fail", "inconclusive", "pass"];
const LANE_LABEL_ROOM = fitLabels(LANES.map((verdict) => STATES[verdict].word)).width + 10;
const MARGIN_RIGHT = 22;
/** So that a figure has the same size for a build of any height. */
const PIXELS_A_COLUMN = 2.6;

export const VERDICT_COLOURS: Record<LayerResult["verdict"], string> = {
  skipped: "#8b95a3",
  pass: "#0b6b53",
  inconclusive: "#d08c00",
  fail: "#c4281c",
};

export interface AxisOptions {
  /** The layers to show. By default, all. */
  range?: LayerRange;
  width?: number;
  /** What the figure's own labels need on the left. */
  labelRoom?: number;
}

/** The build's height as the x axis of a figure. In a tall build, neighbouring layers share a column. */
export class LayerAxis {
  readonly first: number;
  readonly last: number;
  readonly layersAColumn: number;
  readonly width: number;
  /** The edges of the plot, in pixels. */
  readonly left: number;
  readonly right: number;
  /** Those within the range. */
  readonly layers: LayerRow[];

  constructor(layers: readonly LayerRow[], { range, width = FIGURE_WIDTH, labelRoom = 0 }: AxisOptions = {}) {
    [this.first, this.last] = range ?? [layers[0].layer, layers[layers.length - 1].layer];
    [this.width, this.left, this.right] = [width, Math.max(labelRoom, LANE_LABEL_ROOM), width - MARGIN_RIGHT];
    this.layersAColumn = Math.ceil((PIXELS_A_COLUMN * (this.last - this.first + 1)) / (this.right - this.left));
    this.layers = layers.filter(({ layer }) => this.shows(layer));
  }

  shows(layer: number): boolean {
    return layer >= this.first && layer <= this.last;
  }

  xOf(layer: number): number {
    return this.left + ((layer - this.first + 0.5) * (this.right - this.left)) / (this.last - this.first + 1);
  }

  layerAt(x: number): number {
    return this.first - 0.5 + ((x - this.left) * (this.last - this.first + 1)) / (this.right - this.left);
  }

  /** The edges of the column that a layer is drawn in, in layers. */
  columnOf(layer: number): [left: number, right: number] {
    const left = layer - ((layer - this.first) % this.layersAColumn) - 0.5;
    return [left, Math.min(left + this.layersAColumn, this.last + 0.5)];
  }

  /** Options for a panel on this axis. Only the lowest panel of a figure is numbered. */
  panelOptions(numbered: boolean): Plot.PlotOptions & { xLabel?: string } {
    const x = wholeTicks(this.first, this.last, Math.round((this.right - this.left) / 75));
    const sheet = { width: this.width, marginLeft: this.left, marginRight: MARGIN_RIGHT };
    if (!numbered) return { ...sheet, x: { ...x, tickSize: 0, tickFormat: () => "" }, marginBottom: 4 };
    if (this.layers.every(({ height }) => height === null)) return { ...sheet, x, xLabel: "Layer" };
    const tickFormat = (tick: number): string => {
      const height = this.layers.find(({ layer }) => layer === tick)?.height ?? null;
      return `${formatNumber(tick)}\n${height === null ? "" : formatNumber(height)}`;
    };
    return { ...sheet, x: { ...x, tickFormat }, xLabel: "Layer, and height (mm)", marginBottom: 58 };
  }

  /** One lane a verdict, so that a single bad layer among thousands still shows, and without colour. */
  verdictLanes(): Panel {
    const marks = LANES.map((verdict) => {
      const own = this.layers.filter((layer) => layer.verdict === verdict);
      const columns = [...groupBy(own, ({ layer }) => this.columnOf(layer)[0]).values()];
      return Plot.barX(
        columns.map(([{ layer }]) => this.columnOf(layer)),
        {
          x1: ([left]) => left,
          x2: ([, right]) => right,
          y: () => verdict,
          fill: VERDICT_COLOURS[verdict],
          stroke: VERDICT_COLOURS[verdict],
          strokeWidth: 0.5,
          shapeRendering: "crispEdges",
        },
      );
    });
    return panel({
      ...this.panelOptions(false),
      height: 58,
      marginTop: 6,
      y: {
        domain: LANES,
        tickFormat: (verdict: Verdict) => STATES[verdict].word,
        tickSize: 0,
        tickPadding: 8,
        padding: 0.2,
        round: false,
      },
      marks: [marks, frame()],
    });
  }
}
