import { range } from "../../base/lists.js";
import { clamp } from "../../base/statistics.js";
import { formatNumber } from "../../base/wording.js";
import type { Grade } from "../../plate/grade.js";
import type { Shown } from "../../verdict/plate-map.js";
import { type Markup, markup } from "../kit/markup.js";
import { fitText } from "../kit/text-fit.js";

/** From dark to light, so that the order survives colour blindness and a grey printer. */
const RAMP = [
  [48, 30, 140],
  [126, 3, 168],
  [204, 71, 120],
  [248, 149, 64],
  [245, 215, 50],
];
const STEPS = 24;
const UNFAMILIAR = "#8a94a3";
const SENSOR_FAULT = "#7a4a1e";
const REFERENCE = "#7cc4b4";

/** The colours of compositions, from a little below the model's lowest grade to a little above its highest. */
export class Shades {
  private readonly low: number;
  private readonly high: number;

  constructor(private readonly grades: readonly Grade[]) {
    const values = grades.map(({ value }, index) => value ?? index);
    const margin = grades[0].value === null ? 0 : (values[values.length - 1] - values[0]) / 10;
    [this.low, this.high] = [values[0] - margin, values[values.length - 1] + margin];
  }

  /** There are few, so that strokes can share a path. */
  of(value: Shown): string {
    if (typeof value === "boolean") return value ? REFERENCE : SENSOR_FAULT;
    if (value === null) return UNFAMILIAR;
    const share = Math.round(STEPS * clamp((value - this.low) / (this.high - this.low || 1), 0, 1)) / STEPS;
    const below = Math.min(Math.floor(share * (RAMP.length - 1)), RAMP.length - 2);
    const within = share * (RAMP.length - 1) - below;
    return `rgb(${RAMP[below].map((level, hue) => Math.round(level + within * (RAMP[below + 1][hue] - level)))})`;
  }

  legend(unit: string | undefined, hasReference: boolean): Markup {
    const { grades, low, high } = this;
    const xOf = (value: number): number => Math.round(20 + (300 * (value - low)) / (high - low || 1));
    const bar = range(STEPS + 1).map((step) => {
      const value = low + (step / STEPS) * (high - low);
      return markup`<rect x="${xOf(value) - 7}" y="16" width="14" height="10" fill="${this.of(value)}"/>`;
    });
    const ticks = grades.map(
      ({ label, value }, index) =>
        index % Math.ceil(grades.length / 7) === 0 &&
        markup`<text x="${xOf(value ?? index)}" y="40" text-anchor="middle">${value === null ? fitText(label, 64) : formatNumber(value)}</text>`,
    );
    const key = (y: number, colour: string, words: string): Markup =>
      markup`<rect x="350" y="${y}" width="14" height="10" fill="${colour}"/><text x="369" y="${y + 9}">${words}</text>`;
    const keys = [
      key(1, UNFAMILIAR, "unfamiliar"),
      key(16, SENSOR_FAULT, "sensor fault"),
      hasReference && key(31, REFERENCE, "as reference"),
    ];
    return markup`<svg class="plate-legend" viewBox="0 0 440 44" role="img" aria-label="The colours of compositions" fill="currentColor" font-size="12"><text x="13" y="11">Measured composition${unit && ` (${unit})`}</text>${bar}${ticks}${keys}</svg>`;
  }
}
